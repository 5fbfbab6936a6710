"""Detection of each column's meaning, regardless of its order, spelling or language."""

import re
from collections.abc import Collection

from docentbot.engine.domain.history import HistorySource
from docentbot.engine.domain.items import Medium
from docentbot.engine.tables import normalize_heading

_FILM_TITLE_HEADINGS = (
    "movietitle filmtitle moviename filmname movie film movies films pelicula filme"
)
_BOOK_TITLE_HEADINGS = "booktitle bookname book books libro livre buch livro boek"
_TITLE_HEADINGS = (
    f"title titolo titulo titre titel tytul nazvanie {_FILM_TITLE_HEADINGS} {_BOOK_TITLE_HEADINGS}"
)
_AUTHOR_HEADINGS = (
    "author authors primaryauthor authorlf writer autore autori autor autora autores auteur auteurs"
)
_DIRECTOR_HEADINGS = (
    "directors director directedby regista registi regia regie regisseur realisateur diretor"
)

# The normalized headings of each field, in order of preference.
HEADINGS = {
    field: names.split()
    for field, names in {
        "title": f"{_TITLE_HEADINGS} originaltitle name nome nombre nom naam item",
        "original_title": "originaltitle titolooriginale titulooriginal titreoriginal "
        "originaltitel",
        "year": "originalpublicationyear year releaseyear yearreleased anno ano annee jahr jaar "
        "erscheinungsjahr rok god publicationyear released releasedate",
        "creator": f"{_AUTHOR_HEADINGS} {_DIRECTOR_HEADINGS} creator creators artist by",
        "imdb": "const imdbid tconst imdblink imdburl",
        "link": "id url link imdb itemid",
        "isbn13": "isbn13 ean",
        "isbn": "isbn isbnuid isbn10",
        "kind": "titletype tipodititolo tipodetitulo typedetitre titeltyp type mediatype",
        "status": "exclusiveshelf readstatus watchstatus readingstatus watchedstatus mystatus "
        "status shelf state progress stato estado statut",
        "date": "daterated ratedat ratedon watcheddate datewatched watchedat dateread lastdateread "
        "datefinished datavalutazione fechadecalificacion datedelanote bewertungsdatum",
        "added": "dateadded entrydate date created timestamp time data fecha datum",
        "review": "myreview review reviewtext recensione resena critique rezension kritik resenha",
    }.items()
}
_GENERIC_TITLE_HEADINGS = frozenset({"name", "nome", "nombre", "nom", "naam", "item"})

_RATING_HEADING = re.compile(
    r"rating|rated|score|stars?(?!t|r|d)|grade|vot[oe](?!s)|valutazione|stelle|puntuacion"
    r"|calificacion|valoracion|estrel|etoiles|bewertung|sterne|avaliacao|classificacao|waardering"
    r"|cijfer|ocena|otsenka|betyg|outof\d|^(?:ma|votre|mi|tu|minha|sua|meine)?not[ea](?:sur)?\d*$"
)
_NOT_USER_RATING = re.compile(
    r"imdb|tmdb|average|avg|mean|medi[ao]|moyenne|durchschnitt|community|critic|meta|rotten|tomato"
    r"|goodreads|count|num|total|date|data|fecha|datum|ratedat|ratedon|mpaa|^age|content|predict"
)
_USER_RATING_PREFIX = re.compile(
    r"my|you|own|user|personal|mi[ao]?|ma|mein|(?:la|il)?tu|votre|deine|ihre|sua"
)
_DATE_IN_HEADING = re.compile(r"(?:\d\d?[-/.]){0,2}(?:19|20)\d\d(?:[-/.]\d\d?){0,2}|['’]\d\d\b")
_SCALE_HEADING = re.compile(r"\D*(?:0|1|05)?(100|20|10|5)(?:stars?)?")

_SOURCE_SIGNATURES: list[tuple[HistorySource, set[str]]] = [
    ("Letterboxd", {"letterboxduri"}),
    ("IMDb", {"const"}),
    ("Goodreads", {"exclusiveshelf"}),
    ("Goodreads", {"bookid", "myrating"}),
    ("LibraryThing", {"primaryauthor", "collections"}),
    ("StoryGraph", {"readstatus", "isbnuid"}),
    ("MovieLens", {"movieid", "imdbid", "averagerating"}),
]


def map_fields(headings: Collection[str]) -> dict[str, str]:
    """Map each recognized field to its preferred heading among `headings`."""
    return {
        field: matches[0]
        for field, names in HEADINGS.items()
        if (matches := [name for name in names if name in headings])
    }


def find_rating_headings(headings: Collection[str]) -> list[str]:
    """Return the `headings` that may contain the user's rating, excluding site averages."""
    candidates = [
        heading
        for heading in headings
        if _RATING_HEADING.search(heading)
        and (not _NOT_USER_RATING.search(heading) or heading.startswith("myimdb"))
    ]
    return [heading for heading in candidates if _USER_RATING_PREFIX.match(heading)] or candidates


def is_header(headings: Collection[str]) -> bool:
    """Return whether `headings` include an IMDb id, or a title and another identifying field."""
    fields = map_fields(headings)
    if "imdb" in fields:
        return True
    if "title" not in fields:
        return False
    supporting_fields = fields.keys() & {
        "year",
        "creator",
        "isbn",
        "isbn13",
    } or find_rating_headings(headings)
    return bool(supporting_fields)


def is_title_only_header(headings: Collection[str]) -> bool:
    """Return whether `headings` are the header of a plain list of titles.

    This is tried after `is_header`, because a caption above the real header can also pass it.
    """
    return map_fields(headings).get("title", "name") not in _GENERIC_TITLE_HEADINGS


def detect_source(headings: Collection[str]) -> HistorySource:
    """Return the service whose export has `headings`, or "table" if there is none."""
    return next(
        (source for source, signature in _SOURCE_SIGNATURES if signature.issubset(headings)),
        "table",
    )


def detect_medium(source: HistorySource, fields: dict[str, str]) -> Medium | None:
    """Return the medium implied by `source` or by the headings in `fields`, if any."""
    if source != "table":
        return "book" if source in ("Goodreads", "StoryGraph", "LibraryThing") else "film"
    title, creator = fields.get("title"), fields.get("creator")
    if (
        "imdb" in fields
        or title in _FILM_TITLE_HEADINGS.split()
        or creator in _DIRECTOR_HEADINGS.split()
    ):
        return "film"
    if fields.keys() & {"isbn", "isbn13"} or title in _BOOK_TITLE_HEADINGS.split():
        return "book"
    return "book" if creator in _AUTHOR_HEADINGS.split() else None


def detect_scale(source: HistorySource, raw_heading: str) -> int | None:
    """Return the scale maximum implied by the rating column's `raw_heading` or by `source`."""
    heading = normalize_heading(_DATE_IN_HEADING.sub(" ", raw_heading[:200]))
    if match := _SCALE_HEADING.fullmatch(heading):
        return int(match[1])
    return None if source == "table" else 10 if source == "IMDb" else 5
