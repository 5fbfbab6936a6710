"""The `docent recommend` command."""

import json
import subprocess
import sys

from tests.importers import exports
from tests.importers.exports import HEAT


def run_recommend(*arguments):
    """Run `docent recommend` with `arguments` and return the completed process."""
    command = [sys.executable, "-m", "docentbot.bot", "recommend", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_json_output_lists_every_row_in_order_and_stores_nothing(home, write_file):
    before = set(home.iterdir())
    table = "Title,Year,Rating\nHeat,1995,4.5\nKing Kong,,3\nZzyzx,2031,2\nUp,2009,great\n"
    result = json.loads(run_recommend(write_file(table), "--json").stdout)
    assert [(row["status"], row.get("id"), row.get("stars")) for row in result["rows"]] == [
        ("matched", HEAT, 4.5),
        ("ambiguous", None, 3),
        ("unmatched", None, 2),
        ("skipped", None, None),
    ]
    assert len({pick["id"] for pick in result["picks"]} - {HEAT}) == 7
    assert set(home.iterdir()) == before


def test_book_export_gets_book_picks(home, write_file):
    output = run_recommend(write_file(exports.GOODREADS), "--count", 2).stdout
    assert "3 matched on the books shelf" in output
    assert "\n2. " in output and "\n3. " not in output


def test_ambiguous_scale_is_an_error(home, write_file):
    result = run_recommend(write_file("Title,Rating\nHeat,4\nFargo,3\nAlien,5\nJaws,7\n"))
    assert result.returncode
    assert "line 5 has 7. Add --out-of" in result.stderr
