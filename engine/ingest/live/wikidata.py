"""Reads films from Wikidata's Action API."""

import re
from collections.abc import Iterable, Mapping, MutableMapping
from contextlib import suppress
from datetime import date
from itertools import batched
from typing import Any

from docentbot.engine.domain.dataset import ItemRecord
from docentbot.engine.ingest.live.client import (
    SHAPE_ERRORS,
    WIKIDATA,
    ServiceClient,
    convert_shape_errors,
)
from docentbot.engine.ingest.live.wikipedia import make_article_url
from docentbot.engine.ingest.tags import normalize_tags
from docentbot.engine.text.certifications import get_min_age
from docentbot.engine.text.genres import find_canonical_genre
from docentbot.engine.text.ids import FILM_ID_PATTERN
from docentbot.engine.text.titles import collapse_whitespace

_BATCH_SIZE = 50
_MAX_SEARCH_RESULTS = 8
_MAX_TITLE_LENGTH = 300

_TYPE, _GENRE, _DIRECTOR, _CAST, _VOICE_CAST = "P31", "P136", "P57", "P161", "P725"
_LANGUAGE, _COUNTRY, _SUBJECT = "P364", "P495", "P921"
_IMDB_ID, _RELEASE_DATE, _DURATION, _ORIGINAL_TITLE = "P345", "P577", "P2047", "P1476"
_AGE_RATINGS = ("P1657", "P2629", "P1981")  # MPA, BBFC, FSK
# The properties whose values are items, and how many values of each are read.
_MAX_VALUE_COUNTS = {
    **dict.fromkeys((_TYPE, _DIRECTOR, _CAST, _VOICE_CAST, _LANGUAGE, _COUNTRY, _SUBJECT), 5),
    **dict.fromkeys(_AGE_RATINGS, 1),
    _GENRE: 20,
}
_MPA_RATINGS = {
    "Q18665330": "G",
    "Q18665334": "PG",
    "Q18665339": "PG-13",
    "Q18665344": "R",
    "Q18665349": "NC-17",
}
_LABEL_LANGUAGES = "en|mul"
_TITLE_LANGUAGES = f"{_LABEL_LANGUAGES}|es|fr|de|it|pt|ru|ja|ko|zh|hi"
_MINUTES_BY_UNIT = {"Q7727": 1, "Q25235": 60, "Q11574": 1 / 60}
_FILM_DESCRIPTION = re.compile(r"\b(?:film|movie|documentary)\b(?! (?:series|franchise|director))")
_FILM_TYPE = re.compile(r"\b(?:film|movie|documentary)$")
_GENRE_SUFFIX = re.compile(r" (?:film|movie|cinema|anime(?: and manga)?)$")
_GENRE_WORD = re.compile(r"science fiction|coming-of-age|\w+")
_GENRE_BY_WORD = {
    "romantic": "Romance",
    "biographical": "Biography",
    "children": "Children",
    "anime": "Animation",
    "noir": "Film-Noir",
    "slasher": "Horror",
    # These have another meaning in the names of film genres.
    "teen": None,
    "science": None,
}
_COMMON_NAMES = {
    "United States of America": "United States",
    "People's Republic of China": "China",
    "Kingdom of the Netherlands": "Netherlands",
    "Kingdom of Denmark": "Denmark",
    "Czechia": "Czech Republic",
    "Republic of Ireland": "Ireland",
    "British Hong Kong": "Hong Kong",
    "American English": "English",
    "British English": "English",
    "Australian English": "English",
    "Brazilian Portuguese": "Portuguese",
    "Mexican Spanish": "Spanish",
    "Standard Chinese": "Mandarin",
    "Mandarin Chinese": "Mandarin",
    "Modern Greek": "Greek",
    "Putonghua": "Mandarin",
}


def estimate_votes(sitelink_count: int) -> int:
    """Return a rough IMDb vote count for a film with pages on `sitelink_count` Wikimedia sites."""
    return 100 * sitelink_count**2


async def search_films(client: ServiceClient, title: str, year: int | None) -> list[str]:
    """Return the ids of items named like `title` whose description fits a film of about `year`."""
    document = await client.call_action_api(
        WIKIDATA, "wbsearchentities", search=title, language="en", type="item", limit=_BATCH_SIZE
    )
    with convert_shape_errors(WIKIDATA):
        return [
            hit["id"]
            for hit in document["search"]
            if _is_film_description(hit.get("description", "film"), year)
        ][:_MAX_SEARCH_RESULTS]


async def fetch_films(
    client: ServiceClient, ids: Iterable[str], labels: MutableMapping[str, str], today: date
) -> dict[str, ItemRecord]:
    """Return the records of the films among the items `ids`, by item id.

    Malformed items, adult films, and films with no IMDb id or no release by `today` are omitted.
    `labels` caches the labels of the people, genres and other items that films refer to.
    """
    entities = await _fetch_entities(client, ids, "labels|aliases|claims|sitelinks")
    references: dict[str, dict[str, list[str]]] = {}
    for id, entity in entities.items():
        with suppress(*SHAPE_ERRORS):
            references[id] = {
                property_id: [value["id"] for value in _get_values(entity, property_id)[:count]]
                for property_id, count in _MAX_VALUE_COUNTS.items()
            }
    referenced_ids = {id for item in references.values() for ids in item.values() for id in ids}
    labels.update(_MPA_RATINGS)
    unlabeled_ids = sorted(id for id in referenced_ids if id not in labels)
    for id, entity in (await _fetch_entities(client, unlabeled_ids, "labels")).items():
        with suppress(*SHAPE_ERRORS):
            if label := _get_label(entity):
                labels[id] = label
    films = {}
    for id, ids_by_property in references.items():
        names = {
            property_id: [labels[value_id] for value_id in value_ids if value_id in labels]
            for property_id, value_ids in ids_by_property.items()
        }
        with suppress(*SHAPE_ERRORS):
            if film := _parse_film(entities[id], names, today):
                films[id] = film
    return films


async def _fetch_entities(client: ServiceClient, ids: Iterable[str], props: str) -> dict[str, Any]:
    """Return the `props` of the items `ids`, by id."""
    entities: dict[str, Any] = {}
    languages = _LABEL_LANGUAGES if props == "labels" else _TITLE_LANGUAGES
    for batch in batched(ids, _BATCH_SIZE, strict=False):
        document = await client.call_action_api(
            WIKIDATA, "wbgetentities", ids="|".join(batch), props=props, languages=languages
        )
        with convert_shape_errors(WIKIDATA):
            entities |= document["entities"]
    return entities


def _is_film_description(description: str, year: int | None) -> bool:
    """Return whether an item's `description` fits a film released within a year of `year`."""
    year_match = re.match(r"\d{4}\b", description)
    return bool(_FILM_DESCRIPTION.search(description.lower())) and not (
        year and year_match and abs(int(year_match[0]) - year) > 1
    )


def _parse_film(entity: Any, names: Mapping[str, list[str]], today: date) -> ItemRecord | None:
    """Return the record for `entity`, or None. `names` has its values' labels, by property."""
    imdb_id = next(filter(FILM_ID_PATTERN.fullmatch, _get_values(entity, _IMDB_ID)), None)
    year, titles = _get_release_year(entity, today), _get_titles(entity)
    categories = [name.lower() for name in (*names[_GENRE], *names[_TYPE])]
    if (
        not (imdb_id and year and titles)
        or not any(map(_FILM_TYPE.search, names[_TYPE]))
        or any("pornograph" in name or "hentai" in name for name in categories)
    ):
        return None
    sitelinks = entity.get("sitelinks") or {}
    genre_names = [_GENRE_SUFFIX.sub("", name.lower()) for name in names[_GENRE]]
    genres = (
        _GENRE_BY_WORD.get(word, find_canonical_genre(word))
        for name in categories
        for word in _GENRE_WORD.findall(name)
    )
    ratings = (name.removesuffix(" certificate") for id in _AGE_RATINGS for name in names[id])
    certification = next(filter(get_min_age, ratings), None)
    return ItemRecord(
        imdb_id,
        titles[0],
        year,
        genres=list(dict.fromkeys(filter(None, genres))),
        creators=names[_DIRECTOR],
        cast=names[_CAST] or names[_VOICE_CAST],
        tags=normalize_tags(
            name for name in (*genre_names, *names[_SUBJECT]) if not find_canonical_genre(name)
        ),
        length=_get_minutes(entity),
        url=make_article_url(sitelinks["enwiki"]["title"]) if "enwiki" in sitelinks else None,
        other_titles=titles[1:],
        votes=estimate_votes(len(sitelinks)),
        languages=_get_common_names(names[_LANGUAGE]),
        countries=_get_common_names(names[_COUNTRY]),
        certification=certification,
        min_age=get_min_age(certification),
    )


def _get_values(entity: Any, property_id: str) -> list[Any]:
    """Return the known, non-deprecated values of `property_id` in `entity`, preferred first."""
    statements = (entity.get("claims") or {}).get(property_id, ())
    return [
        statement["mainsnak"]["datavalue"]["value"]
        for statement in sorted(statements, key=lambda claim: claim.get("rank") != "preferred")
        if statement.get("rank") != "deprecated" and "datavalue" in statement["mainsnak"]
    ]


def _get_label(entity: Any) -> str:
    """Return the English or language-neutral label of `entity`, or an empty string."""
    labels = entity.get("labels") or {}
    return collapse_whitespace((labels.get("en") or labels.get("mul") or {}).get("value", ""))


def _get_titles(entity: Any) -> list[str]:
    """Return the distinct titles of `entity`, the English one first."""
    titles = (
        _get_label(entity),
        *(value["text"] for value in _get_values(entity, _ORIGINAL_TITLE)),
        *(alias["value"] for alias in (entity.get("aliases") or {}).get("en", ())),
        *(label["value"] for label in (entity.get("labels") or {}).values()),
    )
    distinct_titles = dict.fromkeys(map(collapse_whitespace, titles))
    return [title for title in distinct_titles if 0 < len(title) <= _MAX_TITLE_LENGTH]


def _get_release_year(entity: Any, today: date) -> int | None:
    """Return the year of the first release of `entity`, or None unless it was by `today`."""
    # An unknown month or day is 00. It counts as the end of the period.
    dates = [
        value["time"][1:11].replace("-00", "-99") for value in _get_values(entity, _RELEASE_DATE)
    ]
    return int(min(dates)[:4]) if dates and min(dates) <= today.isoformat() else None


def _get_minutes(entity: Any) -> int | None:
    """Return the first duration of `entity` that has a known unit, in minutes."""
    for value in _get_values(entity, _DURATION):
        if factor := _MINUTES_BY_UNIT.get(value["unit"].rpartition("/")[2]):
            minutes = round(float(value["amount"]) * factor)
            return minutes if 0 < minutes < 10_000 else None
    return None


def _get_common_names(labels: Iterable[str]) -> list[str]:
    """Return the distinct common English names for the language or country `labels`."""
    return list(dict.fromkeys(_COMMON_NAMES.get(label, label) for label in labels))
