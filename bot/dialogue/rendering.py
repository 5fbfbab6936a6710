"""Rendering of the Jinja templates in `prompts/`."""

import re
from functools import cache, lru_cache
from typing import Any

from jinja2 import Environment, FileSystemBytecodeCache, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from docentbot.engine.domain.items import Medium

# Control characters, bidirectional overrides and lone surrogates.
_UNPRINTABLE_PATTERN = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)
_BLANK_LINES_PATTERN = re.compile(r"\n{3,}")


def remove_unprintable(text: str) -> str:
    """Return `text` without control characters, bidirectional overrides and surrogates."""
    return _UNPRINTABLE_PATTERN.sub("", text)


class TemplateRenderer:
    """`renderer("picks.more", count=7)` renders the macro or variable `more` of `picks.j2`.

    `medium` is a template global. Indentation is stripped, and every value is escaped.
    """

    def __init__(self, medium: Medium) -> None:
        self._environment = Environment(
            loader=PackageLoader("docentbot.prompts", "."),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
            # Without the cache, template compilation is a quarter of the startup time.
            bytecode_cache=FileSystemBytecodeCache(),
            finalize=_normalize_quotes,
        )
        self._environment.globals["medium"] = medium
        self._get_cached_member = cache(self._load_member)
        self._render_cached_label = lru_cache(maxsize=4096, typed=True)(self._render_label)

    def __call__(self, name: str, /, **context: object) -> Markup:
        member = self._get_cached_member(name)
        text = remove_unprintable(escape(member(**context) if callable(member) else member))
        lines = [line.strip(" \t") for line in str.split(text, "\n")]
        return Markup(_BLANK_LINES_PATTERN.sub("\n\n", "\n".join(lines)).strip())

    def render_plain(self, name: str, /, **context: object) -> str:
        """Render `name` with `context` as plain text, for labels, toasts and polls."""
        # Cache labels with only numeric arguments: most are, and a message has up to twenty.
        is_cacheable = all(isinstance(value, int | float) for value in context.values())
        return (self._render_cached_label if is_cacheable else self._render_label)(name, **context)

    def _render_label(self, name: str, /, **context: object) -> str:
        """Render `name` with `context` and strip the HTML tags."""
        return self(name, **context).striptags()

    def _load_member(self, name: str) -> Any:
        """Return the macro or variable for `name`, which has the form `template.member`."""
        template, member = name.split(".")
        return getattr(self._environment.get_template(f"{template}.j2").module, member)


@cache
def get_renderer(medium: Medium) -> TemplateRenderer:
    """Return the cached renderer for `medium`."""
    return TemplateRenderer(medium)


def _normalize_quotes(value: Any) -> Any:
    """Replace curly double quotes with straight ones if `value` is a plain string."""
    # Curly quotes are reserved for review quotations, so replace them in titles and names.
    return value.replace("“", '"').replace("”", '"') if type(value) is str else value
