"""Reads what a Letterboxd or Goodreads link says about its title. Nothing is fetched."""

import re

from docentbot.engine.text.ids import make_edition_alias

_LINK = re.compile(
    r"""(?:https?://)?(?:www\.)?(?:
        letterboxd\.com/(?:\w+/)?film/(?P<film_slug>[a-z0-9-]+)
      | goodreads\.com/(?:\w\w/)?(?:book/show/(?P<edition>\d+)|work/\w+/(?P<work>\d+))
        (?:[.-](?P<book_slug>[\w-]+))?
    )[^\s,;]*""",
    re.IGNORECASE | re.VERBOSE,
)
# Letterboxd numbers the namesakes of one year: `weekend-2011-1`.
_NAMESAKE_NUMBER = re.compile(r"(?<=-\d{4})-\d$")


def is_title_link(text: str) -> bool:
    """Return whether `text` is a link to one film or book."""
    return _LINK.fullmatch(text) is not None


def parse_link_id(text: str) -> str | None:
    """Return the catalog id or alias in `text` if it is a Goodreads link, else None."""
    match = _LINK.fullmatch(text)
    if not match or match["film_slug"]:
        return None
    return make_edition_alias(match["edition"]) if match["edition"] else f"gr{match['work']}"


def replace_links(text: str) -> str:
    """Return `text` with each link replaced by the words of its slug, such as `heat 1995`."""
    return _LINK.sub(_spell_slug, text)


def _spell_slug(match: re.Match[str]) -> str:
    """Return the words of the slug in `match`, or the link itself if it has no slug."""
    slug = _NAMESAKE_NUMBER.sub("", match["film_slug"] or "") or match["book_slug"]
    return re.sub(r"[-_]+", " ", slug) if slug else match[0]
