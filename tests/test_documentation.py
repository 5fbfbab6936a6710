"""The manual refers only to files and symbols that exist."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("data/**/README.md")]
CODE_PAGES = ["architecture.md", "how-picks-are-made.md", "papers.md"]
DEFINITION = re.compile(r"(?:def |class |self\.|^ *(?=\w+(?:: | = )))(\w+)", re.MULTILINE)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_relative_links_resolve(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("name", CODE_PAGES)
def test_paths_and_symbols_exist(name):
    text = (ROOT / "docs" / name).read_text(encoding="utf-8")
    defined_names = {
        name
        for directory in ("bot", "engine", "benchmarks", "tests")
        for path in (ROOT / directory).rglob("*.py")
        for name in DEFINITION.findall(path.read_text(encoding="utf-8"))
    }
    paths = re.findall(r"`(\w+/[\w/.]*)`", text)
    symbols = re.findall(r"`([A-Z][a-z][\w.]*|[a-z]+_[\w.]+)`", text)
    assert paths
    assert [
        p for p in paths if not (ROOT / p).exists() and not (ROOT / "engine" / p).exists()
    ] == []
    assert [symbol for symbol in symbols if not defined_names.issuperset(symbol.split("."))] == []
