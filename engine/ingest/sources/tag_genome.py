"""The 2021 tag genome: MovieLens' films with their credits, tags, ratings and IMDb reviews."""

from typing import Any

from docentbot.engine.domain.dataset import Dataset, ItemRecord
from docentbot.engine.ingest.source_files import SourceFiles, read_json_lines
from docentbot.engine.ingest.sources import genome
from docentbot.engine.ingest.sources.base import Release, Source, SourceOptions
from docentbot.engine.ingest.tags import select_top_tags
from docentbot.engine.text.credits import split_names
from docentbot.engine.text.ids import format_imdb_id
from docentbot.engine.text.titles import collapse_whitespace, parse_movielens_title


def read_dataset(files: SourceFiles, options: SourceOptions) -> Dataset:
    """Parse the films, tags, ratings and reviews in `files`."""
    films = dict(filter(None, read_json_lines(files, "metadata.json", _parse_film)))
    for source_id, tags in select_top_tags(genome.read_tag_counts(files)).items():
        if source_id in films:
            films[source_id].tags = tags
    item_ids = {source_id: film.id for source_id, film in films.items()}
    return Dataset(
        list(films.values()),
        genome.read_genome_ratings(files, "movielens", item_ids),
        genome.read_reviews(files, item_ids, "IMDb"),
    )


def _parse_film(json_object: Any) -> tuple[str, ItemRecord] | None:
    """Return the source's own id and the record for `json_object`; None without IMDb id
    or title.
    """
    if not json_object["imdbId"] or not json_object["title"]:
        return None
    film = parse_movielens_title(
        format_imdb_id(json_object["imdbId"]), collapse_whitespace(json_object["title"])
    )
    film.creators = split_names(json_object.get("directedBy"))
    film.cast = split_names(json_object.get("starring"))
    return str(json_object["item_id"]), film


SOURCE = Source(
    "tag-genome",
    "film",
    description="2.6 million film reviews, with tags, directors and 28 million ratings",
    license_terms=(
        "CC BY-NC 3.0: non-commercial use only. By Kotkov, Maslov and Neovius, with GroupLens."
    ),
    read=read_dataset,
    releases=(
        Release(("https://files.grouplens.org/datasets/tag-genome-2021/genome_2021.zip",), 1_800),
    ),
)
