"""Parsing of each source's format, and merging of sources."""

import json

import pytest

from docentbot.engine.domain.dataset import Dataset, ItemRecord, Review
from docentbot.engine.domain.errors import DocentError
from docentbot.engine.reviews.index import ReviewIndex
from tests.ingest import samples
from tests.ingest.samples import group_stars_by_item


def test_movietweetings_uses_a_ten_point_scale_and_excludes_adult_films(
    read_dataset, merge_records
):
    dataset = read_dataset("movietweetings", samples.MOVIETWEETINGS)
    films = merge_records("film", dataset)
    assert [(film.title, film.year, film.genres) for film in films.values()] == [
        ("Harbour & Lights", 1994, ["Drama", "Children"]),
        ("Night::Shift", 2001, []),
    ]
    assert group_stars_by_item(dataset)["tt9000001"] == [4.5, 0.5]
    assert films["tt9000001"].url == "https://www.imdb.com/title/tt9000001/"


def test_rater_key_is_stable_when_a_snapshot_renumbers_users(read_dataset):
    before = read_dataset("movietweetings", samples.MOVIETWEETINGS).ratings
    renumbered_files = samples.MOVIETWEETINGS | {"users.dat": "1::555002\r\n2::555001\r\n"}
    after = read_dataset("movietweetings", renumbered_files).ratings
    assert list(before.rater_keys) == list(after.rater_keys[::-1])


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"ratings.dat": "1::9000001::9::1\n1::90000"}, "ratings.dat, line 2"),
        ({"ratings.dat": "1::9000001::11::1\n"}, "ratings.dat, line 1"),
        ({"ratings.dat": "3::9000001::9::1\n"}, "one snapshot"),
        ({"movies.dat": "<html>Please sign in</html>"}, "movies.dat, line 1"),
        ({"movies.dat": "x" * 2_000_000}, "it is over"),
    ],
)
def test_malformed_file_error_names_the_file(read_dataset, overrides, message):
    with pytest.raises(DocentError, match=message):
        read_dataset("movietweetings", samples.MOVIETWEETINGS | overrides)


def test_movielens_titles_are_normalized_and_tags_are_filtered(read_dataset):
    dataset = read_dataset("movielens", samples.MOVIELENS)
    harbour, fiver = dataset.records
    assert (harbour.title, harbour.other_titles) == ("The Harbour Lights", ["Le Luci del porto"])
    assert (harbour.genres, harbour.tags) == (["Drama"], ["lighthouses"])
    assert (fiver.title, fiver.other_titles, fiver.genres) == ("Fiver", ["5er"], [])
    assert group_stars_by_item(dataset) == {"tt9000001": [4.5, 3.0], "tt9000002": [0.5]}


def test_wikipedia_enriches_films_within_one_year_and_adds_none(read_dataset, merge_records):
    base_dataset = read_dataset("movietweetings", samples.MOVIETWEETINGS)
    films = merge_records("film", base_dataset, read_dataset("wikipedia", samples.WIKIPEDIA))
    film = films["tt9000001"]
    assert len(films) == 2
    assert (film.year, film.image, film.tags) == (1994, "https://example.org/harbour.jpg", ["noir"])
    assert (film.creators, film.cast) == (
        ["Eva van Dam", "Max van Dam"],
        ["Ana Ruiz", "Tom Bell Jr."],
    )


@pytest.mark.parametrize(
    "extract",
    ["Gale is a 1961 film by Ed Orr.", "Gale is a novel by Ed Orr.", "Gale may refer to:"],
)
def test_unrelated_article_provides_no_summary_or_poster(read_dataset, extract):
    record = {"title": "Gale", "year": 1994, "cast": [], "genres": [], "extract": extract}
    text = json.dumps([record | {"thumbnail": "https://example.org/gale.jpg"}])
    (film,) = read_dataset("wikipedia", {"movies-1990s.json": text}).records
    assert (film.summary, film.image) == (None, None)


def test_ambiguous_title_is_merged_with_neither_film(merge_records):
    base_dataset = Dataset(
        [ItemRecord("tt9000001", "Gale", 1994), ItemRecord("tt9000002", "Gale", 1994)]
    )
    extra_dataset = Dataset(
        [ItemRecord("x", "Gale", 1994, summary="?")], adds_titles=False, joins_by_title=True
    )
    assert [
        film.summary for film in merge_records("film", base_dataset, extra_dataset).values()
    ] == [None, None]


def test_imdb_adds_popular_films_and_excludes_adult_films_from_all_sources(
    read_dataset, merge_records
):
    films = merge_records(
        "film", read_dataset("movielens", samples.MOVIELENS), read_dataset("imdb", samples.IMDB)
    )
    assert list(films) == ["tt9000001", "tt19000006"]
    film = films["tt9000001"]
    assert (film.title, film.length, film.votes) == ("The Harbour Lights", 101, 52_000)
    assert film.genres == ["Drama", "Biography"]
    assert "Luci del porto" in film.other_titles


def test_imdb_adds_directors_translated_titles_and_stars(read_dataset):
    files = samples.IMDB | {
        "title.crew.tsv.gz": "tconst\tdirectors\twriters\ntt9000001\tnm2,nm1,nm9\tnm3\n"
        "tt19000006\t\\N\t\\N\n",
        "name.basics.tsv.gz": "nconst\tprimaryName\nnm1\tMax Dam\nnm2\tEva Dam\nnm3\tTom Bell\n",
        "title.akas.tsv.gz": "titleId\tordering\ttitle\tregion\tlanguage\ttypes\n"
        "tt9000001\t1\tHafenlichter\tDE\t\\N\timdbDisplay\n"
        "tt9000001\t2\tLuci del porto\tIT\t\\N\timdbDisplay\n"
        "tt9000001\t3\tUntitled Project\tUS\t\\N\tworking\n",
    }
    film, uncredited_film = read_dataset("imdb", files).records
    assert (film.creators, uncredited_film.creators) == (["Eva Dam", "Max Dam"], [])
    assert (film.other_titles, film.average_rating) == (["Luci del porto", "Hafenlichter"], 3.75)


def test_tag_genome_provides_credits_tags_ratings_and_reviews(read_dataset):
    dataset = read_dataset("tag-genome", samples.TAG_GENOME)
    (film,) = dataset.records
    assert (film.id, film.title, film.year) == ("tt9000001", "The Harbour Lights", 1994)
    assert (film.creators, film.cast) == (
        ["Eva van Dam", "Max van Dam"],
        ["Ana Ruiz", "Tom Bell Jr."],
    )
    assert film.tags == ["science fiction", "lighthouses"]
    assert group_stars_by_item(dataset) == {"tt9000001": [3.0]}
    assert dataset.reviews == [Review("tt9000001", "Slow, \r but lovely.\u0085", outlet="IMDb")]


def test_book_genome_provides_summaries_series_and_genres(read_dataset):
    dataset = read_dataset("book-genome", samples.BOOK_GENOME)
    (book,) = dataset.records
    assert (book.id, book.title, book.series, book.year) == (
        "gr41",
        "Dune",
        "Dune Chronicles",
        1965,
    )
    assert (book.summary, book.genres) == ("A desert planet.", ["Sci-Fi"])
    assert book.aliases == ["goodreads:501"]
    assert [review.item for review in dataset.reviews] == ["gr41"]


def test_goodbooks_provides_genres_series_box_sets_and_aliases(read_dataset):
    dataset = read_dataset("goodbooks", samples.GOODBOOKS)
    dune, box_set = dataset.records
    assert (dune.id, dune.title, dune.series_number, dune.image) == ("gr41", "Dune", 1, None)
    assert (dune.creators, dune.genres, dune.tags) == (
        ["Frank Herbert"],
        ["Sci-Fi"],
        ["space opera"],
    )
    assert dune.aliases == ["goodreads:501", "goodreads:502", "isbn:9780306406157"]
    assert (dune.bundle, box_set.bundle) == (False, True)
    assert group_stars_by_item(dataset) == {"gr42": [3.0], "gr41": [5.0]}


def test_critic_quotations_are_matched_by_title_and_year(shelf_manager, write_directory):
    shelf_manager.add_source("movielens", write_directory(samples.MOVIELENS, "ml"), "club")
    shelf = shelf_manager.add_source(
        "rotten-tomatoes", write_directory(samples.ROTTEN_TOMATOES, "rt"), "club"
    )
    index = shelf.catalog.get_index("tt9000001")
    assert shelf.catalog.get_item(index).length == 101
    (quotation,) = ReviewIndex(shelf).get_quotations(index)
    assert (quotation.author, quotation.outlet) == ("Pat Lane", "The Courier")
    source_entry = shelf_manager.get_source_entries("club")[-1]
    assert (len(shelf.catalog), source_entry.review_count, source_entry.unmatched_review_count) == (
        2,
        1,
        1,
    )
