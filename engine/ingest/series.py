"""Infers film series from titles, and gives each series one name."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

from anyascii import anyascii
from rapidfuzz import fuzz

from docentbot.engine.domain.dataset import ItemRecord
from docentbot.engine.domain.items import Medium
from docentbot.engine.text.editions import make_edition_key
from docentbot.engine.text.titles import make_surname_key, make_title_key

# X is omitted, because it is more often a name than a numeral.
_NUMERALS = {
    spelling: number
    for words in ("1 2 3 4 5 6 7 8 9", "i ii iii iv v vi vii viii ix", "one two three four five")
    for number, spelling in enumerate(words.split(), 1)
}
_NUMBERED_TITLE = re.compile(
    r"(?P<stem>.+?)[,:]?(?: -)? "
    r"(?:(?P<part>Part|Vol\.|Volume|Chapter) (?P<word>\w+)|(?P<number>[1-9]|[IV]+|IX))"
    r"(?P<subtitle>(?::| -) .+)?"
)
_MAX_YEARS_APART = 30
_GENERIC_WORDS = frozenset(
    {"a", "an", "and", "of", "the", "series", "saga", "trilogy", "quartet", "quintet", "duology"}
    | {"chronicles", "cycle", "sequence", "novels", "books"}
)
_MIN_SPELLING_SIMILARITY = 92


def infer_film_series(films: Sequence[ItemRecord]) -> None:
    """Set the series and number of `films` in place, from titles such as Toy Story 2.

    A numbered title with no predecessor, such as Super 8 or Richard III, is left unchanged.
    """
    parsed_films = [(film, _parse_installment(film.title)) for film in films if film.year]
    installments: defaultdict[tuple[str, int], list[ItemRecord]] = defaultdict(list)
    for film, (stem, number, _) in parsed_films:
        installments[make_title_key(stem), number].append(film)
    for film, (stem, number, is_explicit_sequel) in sorted(
        parsed_films, key=lambda parsed_film: parsed_film[1][1]
    ):
        if number == 1 or film.series:
            continue
        predecessors = [
            candidate
            for candidate in installments.get((make_title_key(stem), number - 1), ())
            if _can_be_sequel(film, candidate) and (number == 2 or candidate.series)
        ]
        if predecessors:
            previous = max(
                predecessors,
                key=lambda candidate: (candidate.title.startswith(stem), candidate.year),
            )
            if not previous.series:
                previous.series, previous.series_number = stem, 1
            film.series, film.series_number = previous.series, (previous.series_number or 1) + 1
        elif is_explicit_sequel:
            film.series, film.series_number = stem, number


def normalize_series_names(records: Sequence[ItemRecord], medium: Medium) -> None:
    """Give each series in `records` one spelling; add the author where book series share a name."""
    groups: defaultdict[str, list[ItemRecord]] = defaultdict(list)
    for record in records:
        if record.series:
            groups[make_title_key(record.series)].append(record)
    for members in groups.values():
        name = max(members, key=lambda record: record.votes).series
        is_ambiguous = medium == "book" and _has_conflicting_authors(members)
        for record in members:
            record.series = (
                f"{name} ({record.creators[0]})" if is_ambiguous and record.creators else name
            )


def merge_series_aliases(books: Sequence[ItemRecord]) -> None:
    """Give one name to each series that `books` list under several, in place.

    Two series are merged if they share an author, their names are related or two sources gave them
    to one book, and no installment number belongs to a different book in each.
    """
    members_by_name: defaultdict[str, list[ItemRecord]] = defaultdict(list)
    for book in books:
        if book.series:
            members_by_name[book.series].append(book)
    for first, second in list(_iter_alias_candidates(books)):
        groups = [members_by_name[book.series or ""] for book in (first, second)]
        if groups[0] is groups[1] or _has_conflicting_numbers(*groups):
            continue
        # Another author's series may have one of the names, and must keep it.
        authors = {first.creators[0], second.creators[0]}
        members = [book for group in groups for book in group if authors & set(book.creators)]
        name = max(members, key=lambda book: (not book.bundle, book.votes)).series or ""
        for member in members:
            members_by_name[member.series or ""].remove(member)
            members_by_name[name].append(member)
            member.series = name


def split_name_words(name: str) -> list[str]:
    """Return the lowercase ASCII words of the title or series `name`."""
    return re.findall(r"[a-z0-9]+", anyascii(name).lower().replace("'", ""))


def get_distinctive_words(name: str) -> list[str]:
    """Return the words of `name` other than articles and words such as `trilogy`."""
    return [word for word in split_name_words(name) if word not in _GENERIC_WORDS]


def parse_numeral(text: str) -> int | None:
    """Return the small number that `text` spells, such as 2 for `II` or `Two`, or else None."""
    return _NUMERALS.get(text.lower())


def _iter_alias_candidates(books: Sequence[ItemRecord]) -> Iterator[tuple[ItemRecord, ItemRecord]]:
    """Yield one book from each of two series by one author in `books` that may be the same."""
    books_by_author: defaultdict[str, dict[str, ItemRecord]] = defaultdict(dict)
    source_aliases = set()
    for book in books:
        if book.series and book.creators:
            books_by_author[make_title_key(book.creators[0])].setdefault(book.series, book)
            source_aliases |= {
                frozenset(map(make_title_key, (book.series, name))) for name in book.other_series
            }
    for book_by_series in books_by_author.values():
        for names in combinations(book_by_series, 2):
            if frozenset(map(make_title_key, names)) in source_aliases or _are_related(*names):
                yield book_by_series[names[0]], book_by_series[names[1]]


def _are_related(*names: str) -> bool:
    """Return whether one of the two series `names` abbreviates or misspells the other."""
    shorter, longer = sorted(map(get_distinctive_words, names), key=len)
    # `Dragonlance: The Second Generation` is a subseries, with its own numbering.
    is_subseries = any(
        ":" in name and get_distinctive_words(name.partition(":")[0]) == shorter for name in names
    )
    if not shorter or is_subseries:
        return False
    return (
        shorter in (longer[: len(shorter)], longer[-len(shorter) :])
        or fuzz.ratio(" ".join(shorter), " ".join(longer)) >= _MIN_SPELLING_SIMILARITY
    )


def _has_conflicting_numbers(*groups: Sequence[ItemRecord]) -> bool:
    """Return whether the two `groups` of books give one installment number to different titles."""
    first, second = (
        {
            (book.series_number, make_edition_key(book.title))
            for book in group
            if book.series_number and not book.bundle
        }
        for group in groups
    )
    shared_numbers = {number for number, _ in first} & {number for number, _ in second}
    return bool(shared_numbers - {number for number, _ in first & second})


def _has_conflicting_authors(members: Sequence[ItemRecord]) -> bool:
    """Return whether `members` include first volumes that have no author in common."""
    first_volumes = [
        member
        for member in members
        if member.series_number == 1 and member.creators and not member.bundle
    ]
    surname_sets = [set(map(make_surname_key, record.creators)) for record in first_volumes]
    return bool(surname_sets) and any(
        surname_sets[0].isdisjoint(surnames) for surnames in surname_sets[1:]
    )


def _parse_installment(title: str) -> tuple[str, int, bool]:
    """Return the stem of `title`, its number, and whether that can only be an
    installment number.
    """
    match = _NUMBERED_TITLE.fullmatch(title)
    number = match and parse_numeral(match["word"] or match["number"])
    if not match or not number:
        return title, 1, False
    return match["stem"], number, bool(match["part"] or (match["subtitle"] and number == 2))


def _can_be_sequel(film: ItemRecord, predecessor: ItemRecord) -> bool:
    """Return whether the genres and year of `film` are consistent with a sequel to
    `predecessor`.
    """
    has_compatible_genres = (
        not film.genres
        or not predecessor.genres
        or not set(film.genres).isdisjoint(predecessor.genres)
    )
    return (
        has_compatible_genres
        and 0 <= (film.year or 0) - (predecessor.year or 0) <= _MAX_YEARS_APART
    )
