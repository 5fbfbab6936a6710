"""ISO 3166-1 country codes, and their English names."""

import re
from functools import cache
from importlib.resources import files

from docentbot.engine.text.titles import make_title_key

# The usual name, then other names, where the time zone database's own is not sufficient.
_COMMON_NAMES = {
    "AE": ("United Arab Emirates", "UAE"),
    "CZ": ("Czechia",),
    "GB": ("United Kingdom", "UK", "Britain", "Great Britain", "England", "Scotland", "Wales"),
    "KP": ("North Korea",),
    "KR": ("South Korea", "Korea"),
    "MM": ("Myanmar",),
    "NL": ("Netherlands", "Holland"),
    "SZ": ("Eswatini",),
    "TR": ("Turkey", "Türkiye"),
    "US": ("United States", "USA", "America", "United States of America"),
}
_REGION_SUBTAG = re.compile(r"[a-z]{2,3}(?:-[a-z]{4})?-([a-z]{2})\b", re.IGNORECASE)


def get_country_name(code: str | None) -> str | None:
    """Return the English name of the country `code`, or None if there is no such country."""
    names = _load_country_names().get(code or "")
    return names[0] if names else None


def find_country_code(text: str) -> str | None:
    """Return the code of the country whose name or code is `text`, or None if there is none."""
    key = make_title_key(text)
    for code, names in _load_country_names().items():
        if key in map(make_title_key, (code, *names)):
            return code
    return None


def parse_region(language_tag: str) -> str | None:
    """Return the country code in `language_tag`: `BR` for `pt-br`, and None for `pt`."""
    match = _REGION_SUBTAG.match(language_tag)
    return match[1].upper() if match and get_country_name(match[1].upper()) else None


@cache
def _load_country_names() -> dict[str, tuple[str, ...]]:
    """Return the names of each country code, the usual one first."""
    table = files("tzdata.zoneinfo").joinpath("iso3166.tab").read_text(encoding="utf-8")
    rows = (line.split("\t") for line in table.splitlines() if not line.startswith("#"))
    return {code: (*_COMMON_NAMES.get(code, ()), name) for code, name in rows}
