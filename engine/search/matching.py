"""Strict title matching for imported rows, which favors precision over recall."""

import re
from dataclasses import replace
from enum import Enum, auto

from rapidfuzz.fuzz import token_set_ratio

from docentbot.engine.domain.items import ItemQuery
from docentbot.engine.search.candidates import (
    SERIES_NUMBER,
    CandidateFinder,
    MatchKind,
    MatchResult,
    TitleCandidate,
    has_extra_article,
    has_more_popular_rival,
    is_distinctive,
    is_primary_title,
    is_spin_off,
    make_ambiguous_match,
    make_certain_match,
)
from docentbot.engine.text.credits import parse_credits
from docentbot.engine.text.ids import IMDB_ID_IN_TEXT
from docentbot.engine.text.spelling import (
    extract_numbers,
    make_fuzzy_key,
    normalize_text,
    split_subtitles,
)

_EXCLUDED_ID_PREFIX = "not:"
_MIN_RARE_NAME_LENGTH = 12
"""In characters of the fuzzy key."""
_MAX_SMALL_SHELF_ITEMS = 1_000
_DESCRIPTIVE_SUBTITLE = re.compile(r"(?:an?|how|why|what|stories|poems|essays)\b|(?:\S+ ){3}")
_ALTERNATIVE_TITLE_MARKER = re.compile(r"[,;:] or\b| or(?::| \()", re.IGNORECASE)


class MatchDecision(Enum):
    """Whether a candidate is the queried item."""

    ACCEPT = auto()
    UNCERTAIN = auto()
    REJECT = auto()


def exclude_items(item_query: ItemQuery, item_ids: list[str]) -> ItemQuery:
    """Return `item_query` marked never to match `item_ids`, even in later shelf builds."""
    return replace(
        item_query, ids=(*item_query.ids, *(_EXCLUDED_ID_PREFIX + item_id for item_id in item_ids))
    )


def is_item_excluded(item_query: ItemQuery, item_id: str) -> bool:
    """Return whether `exclude_items` marked `item_query` never to match `item_id`."""
    return _EXCLUDED_ID_PREFIX + item_id in item_query.ids


def match_query(finder: CandidateFinder, item_query: ItemQuery) -> MatchResult:
    """Match `item_query` by id, then by name, by typo, and by director and year."""
    for item_id in item_query.ids:
        if (item_index := finder.catalog.get_index(item_id)) is not None:
            return make_certain_match(item_index)
    if finder.medium != "film" and item_query.creator:
        # Read as two names, "James, Henry" would agree with any author named James.
        item_query = replace(item_query, creator=", ".join(parse_credits(item_query.creator)))
    for find_candidates in (finder.find_by_name, finder.find_by_typo, finder.find_by_director):
        if (
            result := _resolve_candidates(finder, item_query, find_candidates(item_query))
        ).candidates:
            return result
    if (title_with_year := f"{item_query.title} {item_query.year}") in item_query.other_titles:
        return match_query(finder, ItemQuery(title_with_year, ids=item_query.ids))
    return MatchResult()


def _resolve_candidates(
    finder: CandidateFinder, item_query: ItemQuery, candidates: list[TitleCandidate]
) -> MatchResult:
    """Return a certain match if one of `candidates` is clearly best, else the plausible ones."""
    classify = _classify_film if finder.medium == "film" else _classify_book
    decisions = [
        (candidate, classify(item_query, candidate))
        for candidate in candidates
        if not is_item_excluded(item_query, candidate.item.id)
    ]
    plausible = [
        candidate for candidate, decision in decisions if decision is not MatchDecision.REJECT
    ]
    accepted = [candidate for candidate, decision in decisions if decision is MatchDecision.ACCEPT]
    best = [
        candidate
        for candidate in accepted
        if all(_is_as_good(candidate, rival) for rival in accepted)
    ]
    if len(best) == 1 and (_is_confirmed(best[0]) or _is_unambiguous(finder, best[0], plausible)):
        return make_certain_match(best[0].item_index)
    return make_ambiguous_match(
        sorted(plausible, key=lambda candidate: (candidate not in accepted, -candidate.popularity))
    )


def _is_as_good(candidate: TitleCandidate, rival: TitleCandidate) -> bool:
    """Return whether `candidate` matches at least as well as `rival` on creator, name and year."""
    if (candidate.creator_agreement == "same") != (rival.creator_agreement == "same"):
        return candidate.creator_agreement == "same"
    return candidate.match_kind <= rival.match_kind and _rank_year_difference(
        candidate
    ) <= _rank_year_difference(rival)


def _rank_year_difference(candidate: TitleCandidate) -> int:
    """Return the year difference of `candidate`, capped at 2; an unknown difference is 2."""
    return 2 if candidate.year_difference is None else min(candidate.year_difference, 2)


def _is_unambiguous(
    finder: CandidateFinder, candidate: TitleCandidate, plausible: list[TitleCandidate]
) -> bool:
    """Return whether the name alone identifies `candidate` among `plausible`.

    An obscure film with a short name, such as "Joker", is likely a namesake of the intended one.
    """
    is_common_name = (
        finder.medium == "film" and len(make_fuzzy_key(candidate.name)) < _MIN_RARE_NAME_LENGTH
    )
    is_obscure = (
        candidate.popularity > 0
        and not candidate.is_popular
        and len(finder.catalog) > _MAX_SMALL_SHELF_ITEMS
    )
    return not (is_common_name and is_obscure) and not has_more_popular_rival(candidate, plausible)


def _is_confirmed(candidate: TitleCandidate) -> bool:
    """Return whether the creator or the year (±1) confirms `candidate`."""
    return candidate.creator_agreement == "same" or _rank_year_difference(candidate) <= 1


def _classify_film(item_query: ItemQuery, film: TitleCandidate) -> MatchDecision:
    """Decide whether the candidate `film` is the item that `item_query` describes."""
    year_difference, match_kind = film.year_difference, film.match_kind
    is_full_name = match_kind <= MatchKind.VARIANT
    if IMDB_ID_IN_TEXT.match(film.item.id) and any(map(IMDB_ID_IN_TEXT.match, item_query.ids)):
        # A different IMDb id means a different film, unless IMDb has merged the two.
        return (
            MatchDecision.UNCERTAIN
            if is_full_name and year_difference == 0
            else MatchDecision.REJECT
        )
    if year_difference is not None and year_difference > 1:
        is_close = year_difference == 2 or (
            film.creator_agreement == "same" and year_difference <= 5
        )
        return MatchDecision.UNCERTAIN if is_full_name and is_close else MatchDecision.REJECT
    if film.creator_agreement == "different":
        return (
            MatchDecision.UNCERTAIN
            if is_full_name and year_difference == 0
            else MatchDecision.REJECT
        )
    is_same_creator = film.creator_agreement == "same"
    if is_full_name:
        is_weak_match = not is_same_creator and _may_be_namesake(item_query, film)
        return MatchDecision.UNCERTAIN if is_weak_match else _classify_full_name(item_query, film)
    if match_kind in (MatchKind.SAME_MAIN_TITLE, MatchKind.SAME_CREATOR):
        return MatchDecision.UNCERTAIN if year_difference == 0 else MatchDecision.REJECT
    if match_kind == MatchKind.EXTENDED:
        if year_difference == 1 and not is_same_creator:
            return MatchDecision.REJECT
        # The year is not sufficient: "Inception: The Cobol Job" has that of "Inception".
        is_corroborated = is_same_creator or _ALTERNATIVE_TITLE_MARKER.search(film.name) is not None
    else:
        is_corroborated = is_same_creator or (
            film.is_popular and (match_kind == MatchKind.TYPO or is_distinctive(film))
        )
    return (
        MatchDecision.ACCEPT
        if year_difference == 0 and is_corroborated and not _has_marker_mismatch(film)
        else MatchDecision.UNCERTAIN
    )


def _may_be_namesake(item_query: ItemQuery, film: TitleCandidate) -> bool:
    """Return whether `item_query` may describe another film with nearly the name of `film`."""
    if film.year_difference == 0:
        return False
    # A later year is usually a local release. An earlier one may be the short that it expands.
    if film.year_difference == 1 and (
        (item_query.year or 0) < (film.item.year or 0) or not is_primary_title(film.name, film.item)
    ):
        return True
    # "Arrival" is not "The Arrival".
    article, _, rest = normalize_text(film.item.title).partition(" ")
    return (
        article in ("the", "a", "an")
        and rest == normalize_text(film.name)
        and len(make_fuzzy_key(film.name)) < _MIN_RARE_NAME_LENGTH
    )


def _classify_book(item_query: ItemQuery, book: TitleCandidate) -> MatchDecision:
    """Decide whether the candidate `book` is the item that `item_query` describes.

    A book's year is often that of an edition, so it counts only if other evidence is inconclusive.
    """
    if book.creator_agreement == "different":
        return MatchDecision.REJECT
    is_other_year = (book.year_difference or 0) > 1
    number_match = SERIES_NUMBER.search(item_query.title)
    series_number = book.item.series_number
    is_other_volume = bool(
        number_match and series_number is not None and float(number_match[1]) != series_number
    )
    if book.match_kind <= MatchKind.VARIANT:
        if book.creator_agreement == "same":
            # A book can belong to two series, but then the years are equal.
            return (
                MatchDecision.UNCERTAIN
                if is_other_volume and book.year_difference != 0
                else MatchDecision.ACCEPT
            )
        return (
            MatchDecision.UNCERTAIN
            if book.creator_agreement == "relative" or is_other_year
            else _classify_full_name(item_query, book)
        )
    if book.creator_agreement == "relative" or is_other_volume:
        return MatchDecision.REJECT
    if book.match_kind == MatchKind.SAME_MAIN_TITLE and not _has_matching_subtitle(book):
        return (
            MatchDecision.UNCERTAIN
            if book.creator_agreement == "same" and not is_other_year
            else MatchDecision.REJECT
        )
    if book.creator_agreement != "same" or is_other_year or _has_marker_mismatch(book):
        return MatchDecision.UNCERTAIN
    if book.match_kind == MatchKind.EXTENDED and not _has_descriptive_subtitle(book):
        return MatchDecision.UNCERTAIN
    return MatchDecision.ACCEPT


def _classify_full_name(item_query: ItemQuery, candidate: TitleCandidate) -> MatchDecision:
    """Decide on a `candidate` whose full name matches `item_query`."""
    if candidate.creator_agreement == "same":
        return MatchDecision.ACCEPT
    # "Nine" and "9" both came out in 2009.
    is_spelled_out = (
        f" {normalize_text(candidate.item.title)} " in f" {normalize_text(item_query.title)} "
    )
    if (
        candidate.match_kind > MatchKind.EXACT
        and not is_spelled_out
        and re.fullmatch(r"\d\d?", make_fuzzy_key(candidate.name))
    ):
        return MatchDecision.UNCERTAIN
    return (
        MatchDecision.UNCERTAIN
        if has_extra_article(candidate) and candidate.year_difference != 0
        else MatchDecision.ACCEPT
    )


def _has_marker_mismatch(candidate: TitleCandidate) -> bool:
    """Return whether the name and title of `candidate` differ in volume or spin-off markers."""
    name, title = candidate.name, candidate.item.title
    return is_spin_off(name, title) or _extract_trailing_numbers(name) != _extract_trailing_numbers(
        title
    )


def _extract_trailing_numbers(title: str) -> list[str]:
    """Return the numbers in the last segment of `title`, if that has at most 3 words."""
    last_segments = split_subtitles(title)[-1:]
    return (
        extract_numbers(last_segments[0])
        if last_segments and len(normalize_text(last_segments[0]).split()) <= 3
        else []
    )


def _has_matching_subtitle(book: TitleCandidate) -> bool:
    """Return whether the queried and catalog subtitles of `book` are similar, with
    equal numbers.
    """
    query_subtitle, item_subtitle = (
        normalize_text(" ".join(split_subtitles(title)[1:]))
        for title in (book.name, book.item.title)
    )
    return token_set_ratio(query_subtitle, item_subtitle) >= 85 and extract_numbers(
        query_subtitle
    ) == extract_numbers(item_subtitle)


def _has_descriptive_subtitle(book: TitleCandidate) -> bool:
    """Return whether the extra subtitle in the name of `book` only describes the same work.

    "Sapiens: A Brief History" describes a book; "Mistborn: Secret History" is a different one.
    """
    main_title, *subtitles = split_subtitles(book.name)
    if not subtitles:
        return False
    if make_fuzzy_key(subtitles[-1]) == make_fuzzy_key(book.item.title):
        return True
    if _ALTERNATIVE_TITLE_MARKER.search(book.name) or book.year_difference == 0:
        return True
    is_series_name = make_fuzzy_key(main_title) == make_fuzzy_key(book.item.series or "")
    return (
        not is_series_name
        and _DESCRIPTIVE_SUBTITLE.match(normalize_text(" ".join(subtitles))) is not None
    )
