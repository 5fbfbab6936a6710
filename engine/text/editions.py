"""Detects box sets, and groups the editions of one work."""

import re
from collections.abc import Sequence

from docentbot.engine.domain.dataset import ItemRecord
from docentbot.engine.text.titles import make_surname_key, make_title_key

_BUNDLE = re.compile(
    r"\b(?:box(?:ed)?[ -]?set|omnibus|bundle\b(?! of)|(?:complete|\d+[- ]book) (?:collection|set)"
    r"|(?:books|volumes|vols?\.?) #?\d+ ?(?:-|–|&|and|to) ?#?\d+|complete (?:series|novels))\b"
    r"|#\d+ ?[-–] ?#?\d+|^[^:(,]* trilogy$|\btrilogy in \w+ parts|\bvolume set\b",
    re.IGNORECASE,
)
_EDITION = re.compile(
    r"\s*[:(,-][^:(,-]{0,40}\b(?:edition|unabridged|abridged|large print|director's cut|a novel"
    r"|a memoir|annotated|illustrated)\)?$",
    re.IGNORECASE,
)
_ADAPTATION = re.compile(
    r"\s*[:(]\s*(?:(?:the |an? )?(?:graphic novel|manga|comic book)\b.*|the play)$", re.IGNORECASE
)
_PART = re.compile(
    r"(?P<stem>.+?)(?:[,:]| -)? \(?Part (?P<number>\d|I{1,3}|IV|VI?|One|Two|Three|Four|Five|Six)\b",
    re.IGNORECASE,
)
_VOLUME_RANGE = re.compile(r"(?<![\d.])\d{1,2} ?[-–] ?#?(\d{1,2})\b")


def parse_last_volume(title: str) -> float | None:
    """Return the end of the last range of volumes in `title`, such as 3 for `#1-3`."""
    numbers = _VOLUME_RANGE.findall(title)
    return float(numbers[-1]) if numbers else None


def split_part(title: str) -> tuple[str, str | None]:
    """Return the title of the whole that `title` may be a part of, and the part's numeral.

    `Dune, Part 1` gives `Dune` and `1`; `Dune: Sand` gives `Dune` and None.
    """
    if match := _PART.match(title):
        return match["stem"], match["number"]
    return title.partition(": ")[0], None


def is_bundle(title: str) -> bool:
    """Return whether `title` denotes a box set, an omnibus or another multi-book collection."""
    return _BUNDLE.search(title) is not None


def make_edition_key(title: str) -> str:
    """Return the key of `title` without an edition note such as `(10th Anniversary Edition)`."""
    return make_title_key(_EDITION.sub("", title) or title)


def make_work_key(record: ItemRecord) -> object:
    """Return a key that `record` shares only with records of the same title and first creator."""
    if not record.creators:
        return record.id
    # A director may remake their own film, and a series may give every volume the same title.
    year = record.year if record.id.startswith("tt") else None
    return (
        make_edition_key(record.title),
        make_surname_key(record.creators[0]),
        year,
        record.series_number or 1,
    )


def assign_work_indices(records: Sequence[ItemRecord]) -> list[int]:
    """Return, for each of `records`, the index of the first record of the same work.

    An adaptation is assigned to its original, and so is a bundle that is a numbered part of it.
    """
    first_indices: dict[object, int] = {}
    work_indices = [
        first_indices.setdefault(make_work_key(record), index)
        for index, record in enumerate(records)
    ]
    originals = {
        (record.title.casefold(), record.creators[0]): work_index
        for record, work_index in zip(records, work_indices, strict=True)
        if record.creators
    }
    for index, record in enumerate(records):
        if adaptation_match := _ADAPTATION.search(record.title):
            original_title = record.title[: adaptation_match.start()]
        elif record.bundle and (part_match := _PART.match(record.title)):
            original_title = part_match["stem"]
        else:
            continue
        keys = ((original_title.casefold(), name) for name in record.creators)
        work_indices[index] = next(
            (originals[key] for key in keys if key in originals), work_indices[index]
        )
    return work_indices
