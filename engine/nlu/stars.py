"""Parsing of star ratings in typed text."""

import re
from typing import Annotated

from pydantic import Field

from docentbot.engine.domain.items import MAX_STARS, MIN_STARS

StarRating = Annotated[float, Field(ge=MIN_STARS, le=MAX_STARS)]

_STARS_PATTERN = re.compile(
    r"""(?:^|[\s,:=]+)(?:
        (?P<glyphs>[★⭐*\ufe0f]{1,10})(?P<glyph_half>½)?☆*
      | (?P<number>-?[0-9]{1,3}(?:[.,][0-9]{1,2})?|[.,]5|(?=½))\s?(?P<half>½)?
        \s*(?:(?:/|out\ of)\s*(?P<scale>5|10))?\s*(?:stars?|[★⭐*]\ufe0f?)?
    )[.!]?$""",
    re.VERBOSE | re.IGNORECASE,
)
_MAX_SUFFIX_LENGTH = 30


def split_stars(text: str) -> tuple[str, float | None]:
    """Split `text` into a prefix and its trailing star rating, which may be out of range."""
    match = _STARS_PATTERN.search(text, max(len(text) - _MAX_SUFFIX_LENGTH, 0))
    if not match:
        return text, None
    if match["glyphs"]:
        stars = len(match["glyphs"].replace("\ufe0f", "")) + 0.5 * bool(match["glyph_half"])
    else:
        stars = float(match["number"].replace(",", ".") or 0) + 0.5 * bool(match["half"])
        stars *= MAX_STARS / float(match["scale"] or MAX_STARS)
    return text[: match.start()].rstrip(" -–—"), stars


def is_valid_stars(stars: float | None) -> bool:
    """Return whether `stars` is between `MIN_STARS` and `MAX_STARS`."""
    return stars is not None and MIN_STARS <= stars <= MAX_STARS


def parse_stars(text: str) -> float | None:
    """Return the rating if `text` contains only a valid star rating, or else None."""
    prefix, stars = split_stars(text)
    return stars if not prefix and is_valid_stars(stars) else None
