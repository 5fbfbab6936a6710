"""Marks the books that repeat others on the shelf: omnibuses, and parts of one book."""

import math
from collections import defaultdict
from collections.abc import Sequence

from docentbot.engine.domain.dataset import ItemRecord
from docentbot.engine.ingest.series import get_distinctive_words, parse_numeral, split_name_words
from docentbot.engine.text.editions import parse_last_volume, split_part
from docentbot.engine.text.titles import make_surname_key, make_title_key

_VOLUME_COUNTS = {"duology": 2, "trilogy": 3, "quartet": 4, "quintet": 5}
_WHOLE_SERIES_WORDS = frozenset({"complete", "ultimate", "collected"})
_OMNIBUS_WORDS = frozenset({*_VOLUME_COUNTS, *_WHOLE_SERIES_WORDS, "collection", "omnibus"})


def mark_parts(books: Sequence[ItemRecord]) -> None:
    """Flag as a bundle each of `books` that is a part of another, in place.

    Numbered parts whose whole is not in `books` become a series instead.
    """
    wholes = {
        _make_book_key(book, book.title): book
        for book in books
        if book.creators and not book.bundle
    }
    parts_by_key: defaultdict[tuple[str, str], list[ItemRecord]] = defaultdict(list)
    for book in books:
        stem, _ = split_part(book.title)
        if book.creators and not book.bundle and stem != book.title:
            parts_by_key[_make_book_key(book, stem)].append(book)
    for key, parts in parts_by_key.items():
        whole = wholes.get(key)
        numbered_parts = [
            (number, part)
            for part in parts
            if not part.series and (number := parse_numeral(split_part(part.title)[1] or "") or 0)
        ]
        # Without a part 1, `X, Part 2` is the sequel to `X`.
        if any(number == 1 for number, _ in numbered_parts):
            for number, part in numbered_parts:
                if whole:
                    part.bundle = True
                elif len(numbered_parts) > 1:
                    part.series, part.series_number = split_part(part.title)[0], number
        for part in parts:
            if whole and _is_same_installment(part, whole):
                part.bundle, part.series_number = True, whole.series_number


def mark_omnibuses(books: Sequence[ItemRecord]) -> None:
    """Flag the omnibuses in `books`, and set each bundle's series and last installment in place.

    An unnumbered book is an omnibus if its title is the name of its author's series, or of that
    series' first book, with a word such as `complete` or `trilogy`.
    """
    series_by_key: dict[tuple[str, ...], str] = {}
    last_numbers: defaultdict[str, float] = defaultdict(float)
    for book in books:
        if book.series and book.series_number and book.creators and not book.bundle:
            last_numbers[book.series] = max(last_numbers[book.series], book.series_number)
            if book.series_number == 1:
                for name in (book.series, book.title):
                    series_by_key[_make_series_key(book, name)] = book.series
    for book in books:
        main_title = book.title.partition(": ")[0]
        if book.creators and not book.series_number:
            series = series_by_key.get(_make_series_key(book, main_title))
            extra_words = set(split_name_words(main_title)) - set(split_name_words(series or ""))
            if series and (book.bundle or extra_words & _OMNIBUS_WORDS):
                book.bundle, book.series, book.series_number = True, series, 1
        if book.bundle and book.series and not book.last_series_number:
            book.last_series_number = _infer_last_number(book, last_numbers[book.series])


def _infer_last_number(bundle: ItemRecord, series_length: float) -> float:
    """Return the last installment that the title of `bundle` implies, by default its first.

    `series_length` is the highest number in its series.
    """
    first_number, words = bundle.series_number or 1, split_name_words(bundle.title)
    if last_number := parse_last_volume(bundle.title):
        return last_number
    if not _WHOLE_SERIES_WORDS.isdisjoint(words):
        return series_length
    volume_counts = (_VOLUME_COUNTS[word] for word in words if word in _VOLUME_COUNTS)
    return first_number - 1 + next(volume_counts, bundle.title.count(" / ") + 1)


def _is_same_installment(part: ItemRecord, whole: ItemRecord) -> bool:
    """Return whether `part` has the series number of `whole`, or is `Part 1` numbered as 1.1."""
    if not part.series or part.series != whole.series or not part.series_number:
        return False
    is_numbered_part = split_part(part.title)[1] is not None
    number = math.floor(part.series_number) if is_numbered_part else part.series_number
    return number == whole.series_number


def _make_book_key(book: ItemRecord, title: str) -> tuple[str, str]:
    """Return the key of `title` by the first author of `book`."""
    return make_title_key(title), make_surname_key(book.creators[0])


def _make_series_key(book: ItemRecord, name: str) -> tuple[str, ...]:
    """Return the first author of `book`, and the words of `name` that identify a series."""
    words = (word for word in get_distinctive_words(name) if word not in _OMNIBUS_WORDS)
    return make_surname_key(book.creators[0]), *words
