"""Typo-tolerant title search for text that users type."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from docentbot.engine.domain.arrays import select_top_k
from docentbot.engine.domain.items import ItemQuery
from docentbot.engine.search.candidates import (
    CandidateFinder,
    MatchKind,
    MatchResult,
    NameHit,
    TitleCandidate,
    has_extra_article,
    has_more_popular_rival,
    is_distinctive,
    make_ambiguous_match,
    make_certain_match,
)
from docentbot.engine.search.name_index import NameRole, SortedNames
from docentbot.engine.search.typed_titles import iter_interpretations, split_trailing_year
from docentbot.engine.text.ids import IMDB_ID_IN_TEXT, parse_isbn_alias
from docentbot.engine.text.links import parse_link_id, replace_links
from docentbot.engine.text.spelling import (
    MAX_TITLE_LENGTH,
    is_typo,
    make_fuzzy_key,
    normalize_numbers,
    normalize_text,
)

_MIN_POPULARITY_RATIO = 8
"""How many times more popular than its namesakes an item must be to match with certainty."""
_MAX_OBSCURE_POPULARITY = 0.02
"""As a fraction of the popularity of the shelf's most popular item."""
_MIN_UNIQUE_NAME_LENGTH = 16
_MAX_HITS = 40
_CREATOR_SEPARATOR = re.compile(r"[,:()]| [-–—] ")
_MAX_CREATOR_WORDS = 4
"""The maximum length of a creator's name in a query."""
_STOP_WORDS = frozenset({"the", "a", "an", "of", "and"})


def find_exact(finder: CandidateFinder, text: str) -> MatchResult:
    """Match `text` to a full title, or to the main title or subtitle of a popular item."""
    name_matches = _find_by_name(finder, text)
    return _resolve_candidates(name_matches) if name_matches else MatchResult()


def search_titles(finder: CandidateFinder, text: str) -> MatchResult:
    """Match `text` by name, then as an id or URL, as a title with a creator, and fuzzily."""
    text = " ".join(text[:MAX_TITLE_LENGTH].split())
    if (link_id := parse_link_id(text)) and (
        index := finder.catalog.get_index(link_id)
    ) is not None:
        return make_certain_match(index)
    text = replace_links(text)
    name_matches = _find_by_name(finder, text)
    result = _resolve_candidates(name_matches) if name_matches else MatchResult()
    # Titles take precedence over numeric ids, as in "1984".
    if result.certain_index is not None or (
        name_matches and name_matches[0].match_kind <= MatchKind.VARIANT
    ):
        return result
    imdb_match = IMDB_ID_IN_TEXT.search(text.lower())
    item_index = finder.catalog.get_index(
        imdb_match[0] if imdb_match else parse_isbn_alias(text) or text
    )
    if item_index is not None:
        return make_certain_match(item_index)
    if imdb_match or not text:
        return MatchResult()
    creator_matches = _find_with_creator(finder, text)
    return _resolve_candidates(creator_matches) if creator_matches else _find_fuzzy(finder, text)


def _find_by_name(finder: CandidateFinder, text: str) -> list[TitleCandidate]:
    """Return the name matches for the first interpretation of `text` that has any."""
    for item_query in iter_interpretations(text):
        if name_matches := [
            candidate
            for candidate in _filter_consistent(item_query, finder.find_by_name(item_query))
            if candidate.match_kind <= MatchKind.VARIANT
            or (candidate.match_kind == MatchKind.SHORTENED and candidate.is_popular)
        ]:
            return name_matches
    return []


def _find_with_creator(finder: CandidateFinder, text: str) -> list[TitleCandidate]:
    """Return the matches for `text` read as a title next to its creator, as in "emma austen"."""
    title, year = split_trailing_year(text)
    words = _CREATOR_SEPARATOR.sub(" ", title).split()
    for word_count in range(1, min(len(words), _MAX_CREATOR_WORDS + 1)):
        for title_words, creator_words in (
            (words[:-word_count], words[-word_count:]),
            (words[word_count:], words[:word_count]),
        ):
            item_query = ItemQuery(
                " ".join(title_words), year, " ".join(creator_words).removesuffix("'s")
            )
            if matches := [
                candidate
                for candidate in _filter_consistent(item_query, finder.find_by_name(item_query))
                if candidate.match_kind <= MatchKind.SHORTENED
                and _is_credited(candidate, item_query.creator or "")
            ]:
                return matches
    return []


def _is_credited(candidate: TitleCandidate, creator: str) -> bool:
    """Return whether one creator name of `candidate` contains every word of `creator`.

    The comparison is exact, because "Toy Story" is within typo distance of Tim Story.
    """
    words = set(normalize_text(creator).split())
    return candidate.creator_agreement == "same" and any(
        words <= set(normalize_text(name).split()) for name in candidate.item.creators
    )


def _find_fuzzy(finder: CandidateFinder, text: str) -> MatchResult:
    """Match `text` to titles that have a similar spelling or contain all its words."""
    likely_candidates: list[TitleCandidate] = []
    other_candidates: list[TitleCandidate] = []
    for item_query in iter_interpretations(text):
        candidates = finder.find_by_name(
            item_query,
            [*_iter_typo_hits(finder, item_query), *_find_containing_hits(finder, item_query)],
        )
        consistent = _filter_consistent(item_query, candidates)
        if consistent and consistent[0].match_kind == MatchKind.TYPO:
            # Several items may share the corrected name.
            result = _resolve_candidates(consistent)
            corrected_result = _resolve_candidates(
                finder.find_by_name(replace(item_query, title=consistent[0].item.title))
            )
            return (
                result
                if item_query.year or corrected_result.certain_index == result.certain_index
                else MatchResult(None, corrected_result.candidates)
            )
        if (
            len(consistent) == 1
            and _is_corroborated(consistent[0])
            and not _is_weak_match(consistent[0])
        ):
            return make_certain_match(consistent[0].item_index)
        likely_candidates = _sort_by_relevance(consistent) + likely_candidates
        other_candidates = _sort_by_relevance(candidates) + other_candidates
    return make_ambiguous_match(likely_candidates or other_candidates)


def _filter_consistent(
    item_query: ItemQuery, candidates: list[TitleCandidate]
) -> list[TitleCandidate]:
    """Return the `candidates` that do not contradict the query's year and creator.

    If some of them confirm the creator or the exact year, only those are returned.
    """
    consistent = [
        candidate
        for candidate in candidates
        if (candidate.year_difference or 0) <= 1
        and candidate.creator_agreement in ("same", "unknown")
    ]
    consistent = [
        candidate for candidate in consistent if candidate.creator_agreement == "same"
    ] or consistent
    return [candidate for candidate in consistent if candidate.year_difference == 0] or consistent


def _resolve_candidates(candidates: list[TitleCandidate]) -> MatchResult:
    """Return the first of `candidates` as certain if it clearly leads, else an ambiguous result."""
    first = candidates[0]
    namesakes = [
        candidate
        for candidate in candidates
        if candidate.match_kind == first.match_kind and candidate.item != first.item
    ]
    is_dominant = all(
        first.is_popular
        and not candidate.is_popular
        and first.popularity >= _MIN_POPULARITY_RATIO * candidate.popularity
        for candidate in namesakes
    )
    if (
        is_dominant
        and _is_sufficient_match(first)
        and not has_more_popular_rival(first, candidates)
    ):
        return make_certain_match(first.item_index)
    return make_ambiguous_match(
        sorted(candidates, key=lambda candidate: (_is_weak_match(candidate), -candidate.popularity))
    )


def _sort_by_relevance(candidates: list[TitleCandidate]) -> list[TitleCandidate]:
    """Sort `candidates` with full-name matches first and weak ones last, then by popularity."""
    return sorted(
        candidates,
        key=lambda candidate: (
            candidate.match_kind > MatchKind.VARIANT,
            _is_weak_match(candidate),
            -candidate.popularity,
        ),
    )


def _is_weak_match(candidate: TitleCandidate) -> bool:
    """Return whether `candidate` is only similar to the query, beyond typo distance."""
    return candidate.match_kind == MatchKind.SIMILAR


def _is_corroborated(candidate: TitleCandidate) -> bool:
    """Return whether the query's year or creator confirms `candidate`."""
    return candidate.year_difference == 0 or candidate.creator_agreement == "same"


def _is_sufficient_match(candidate: TitleCandidate) -> bool:
    """Return whether the name of `candidate` is unlikely to mean an item outside the catalog."""
    if _is_corroborated(candidate):
        return True
    if not candidate.is_popular and is_obscure_namesake(candidate.name, candidate.popularity):
        return False
    if candidate.match_kind <= MatchKind.VARIANT:
        return not has_extra_article(candidate)
    if candidate.match_kind == MatchKind.SHORTENED:
        return candidate.is_popular and is_distinctive(candidate)
    return candidate.is_popular or len(candidate.name) >= _MIN_UNIQUE_NAME_LENGTH


def is_obscure_namesake(name: str, popularity: float) -> bool:
    """Return whether `popularity` is low, and `name` is short enough for another work to share.

    A `popularity` of 0 means that it is unknown.
    """
    is_short = len(make_fuzzy_key(name)) < _MIN_UNIQUE_NAME_LENGTH
    return is_short and 0 < popularity < _MAX_OBSCURE_POPULARITY


def _iter_typo_hits(finder: CandidateFinder, item_query: ItemQuery) -> Iterator[NameHit]:
    """Yield hits for the names within a small edit distance of the title in `item_query`."""
    name_index = finder.name_index
    for query, names in (
        (normalize_text(item_query.title), name_index.normalized_names),
        (make_fuzzy_key(item_query.title), name_index.keys),
    ):
        for row in names.find_similar(query, min(len(query) // 5, 4)):
            is_full_name = name_index.roles[row] <= NameRole.ALTERNATIVE_TITLE
            is_close = is_full_name and is_typo(query, names[row])
            yield (
                name_index.get_item_index(row),
                item_query.title,
                MatchKind.TYPO if is_close else MatchKind.SIMILAR,
            )


def _find_containing_hits(finder: CandidateFinder, item_query: ItemQuery) -> list[NameHit]:
    """Return hits for the most popular items whose name contains every word of `item_query`.

    A trailing number may instead be a series number, as in "harry potter 3".
    """
    name_index = finder.name_index
    words = [word for word in normalize_text(item_query.title).split() if word not in _STOP_WORDS]
    rows = _find_rows_with_words(name_index.normalized_names, words) or _find_rows_with_words(
        name_index.normalized_names, _correct_spelling(finder, words)
    )
    if not rows and len(words) > 1 and (last_word := normalize_numbers(words[-1])).isdigit():
        rows = _find_rows_with_words(name_index.normalized_names, words[:-1])
        series_numbers = finder.catalog.series_numbers
        rows = [
            row
            for row in rows
            if series_numbers[name_index.item_indices[row]] == float(last_word[:9])
        ] or rows
    item_indices = np.unique(name_index.item_indices[rows])
    top_indices = item_indices[
        select_top_k(name_index.popularity[item_indices], _MAX_HITS)
    ].tolist()
    return [(item_index, item_query.title, MatchKind.CONTAINED) for item_index in top_indices]


def _find_rows_with_words(names: SortedNames, words: list[str]) -> list[int]:
    """Return the rows of `names` that contain all `words`."""
    if not words:
        return []
    longest_word, required_stems = max(words, key=len), {word.removesuffix("s") for word in words}
    rows = names.find_containing(longest_word)
    # Ignore a trailing "s", so that "Monty Python" matches "Monty Python's Life of Brian".
    return [
        row
        for row in rows
        if required_stems <= {name_word.removesuffix("s") for name_word in names[row].split()}
    ]


def _correct_spelling(finder: CandidateFinder, words: list[str]) -> list[str]:
    """Return `words` corrected to the vocabulary of popular titles, or [] if none changes."""
    vocabulary, corrected_words = finder.name_index.common_words, []
    for word in words[:8]:
        max_distance = 0 if word.isdigit() else 1 + (len(word) > 7)
        best_match = process.extractOne(
            word, vocabulary, scorer=OSA.distance, score_cutoff=max_distance
        )
        corrected_words.append(best_match[0] if best_match else word)
    return (
        [word for word in corrected_words if word not in _STOP_WORDS]
        if corrected_words != words
        else []
    )
