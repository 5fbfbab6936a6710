"""Synthetic files in each source's format."""

import gzip
import json


def write_files(directory, files):
    """Write `files` under `directory`, gzipping names that end in `.gz`; return `directory`."""
    for name, content in files.items():
        data = content if isinstance(content, bytes) else content.encode()
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    return directory


def group_stars_by_item(dataset):
    """Return the lists of stars in `dataset`, keyed by item id."""
    ratings, stars_by_id = dataset.ratings, {}
    for item_index, half_stars in zip(ratings.items, ratings.half_stars, strict=True):
        stars_by_id.setdefault(ratings.item_ids[item_index], []).append(half_stars / 2)
    return stars_by_id


def _to_json_lines(*records):
    """Return `records` in JSON Lines format."""
    return "".join(json.dumps(record) + "\n" for record in records)


CATALOG_CSV = """id,title,creators,year,genres,tags,length
B1,The Salt Orchard,Mira Okonkwo,2011,Mystery|Crime,islands|grief,320
B2,Études for a Drowned Town,Jonas Brandt,1998,Poetry,the sea,96
B3,"Lantern, Rope, Key",Mira Okonkwo|Ida Voss,2015,Fantasy,islands,1204
"""

MOVIETWEETINGS = {
    "movies.dat": "9000001::Harbour &amp; Lights (1994)::Drama|Family\n"
    "9000002::Night::Shift (2001)::\n"
    "9000003::After Hours Club (1975)::Adult|Comedy\n",
    "users.dat": "1::555001\n2::555002\n",
    "ratings.dat": "1::9000001::9::1381945744\n1::9000003::7::1381945745\n"
    "2::9000001::0::1381945746\n2::9000002::10::1381945747\n",
}

MOVIELENS = {
    "ml/movies.csv": "movieId,title,genres\n"
    '1,"Harbour Lights, The (Luci del porto, Le) (1994)",Drama|IMAX\n'
    "2,Fiver (a.k.a. 5er) (2001),(no genres listed)\n",
    "ml/links.csv": "movieId,imdbId,tmdbId\n1,9000001,7\n2,9000002,\n",
    "ml/ratings.csv": "userId,movieId,rating,timestamp\n"
    "1,1,4.5,1260759144\n1,2,0.5,1260759145\n2,1,3.0,1260759146\n",
    "ml/tags.csv": "userId,movieId,tag,timestamp\n"
    "1,1,Lighthouses,1\n2,1,lighthouses,1\n1,1,own it on DVD,1\n2,1,twist ending,1\n"
    "1,1,twist ending,1\n2,2,own it on DVD,1\n1,1,ei muista,1\n",
}

WIKIPEDIA = {
    "movies-1990s.json": json.dumps(
        [
            {
                "title": "Harbour and Lights",
                "year": 1995,
                "cast": ["Ana Ruiz", "(voices)", "Tom Bell, Jr."],
                "genres": ["Drama", "Noir"],
                "href": "Harbour_and_Lights",
                "extract": "Harbour and Lights is a 1995 film directed by Eva and Max van Dam.",
                "thumbnail": "https://example.org/harbour.jpg",
            },
            {"title": "Not on the Shelf", "year": 1996, "cast": [], "genres": [], "href": None},
        ]
    )
}

IMDB = {
    "title.basics.tsv.gz": "tconst\ttitleType\tprimaryTitle\toriginalTitle\tisAdult\tstartYear"
    "\tendYear\truntimeMinutes\tgenres\n"
    'tt9000001\tmovie\t"Harbour Lights\tLuci del porto\t0\t1994\t\\N\t101\tDrama,Biography\n'
    "tt9000002\tmovie\tFiver\tFiver\t1\t2001\t\\N\t80\tComedy\n"
    "tt9000004\tmovie\tUnheard Of\tUnheard Of\t0\t2020\t\\N\t\\N\t\\N\n"
    "tt9000005\ttvSeries\tWeekly\tWeekly\t0\t2020\t2022\t30\tComedy\n"
    "tt19000006\tmovie\tSoon\tSoon\t0\t\\N\t\\N\t\\N\t\\N\n",
    "title.ratings.tsv.gz": "tconst\taverageRating\tnumVotes\ntt9000001\t7.5\t52000\n"
    "tt9000002\t5.0\t9000\ntt9000004\t6.0\t12\ntt9000005\t8.0\t90000\ntt19000006\t7.0\t1000\n",
}

ROTTEN_TOMATOES = {
    "rotten_tomatoes_movies.csv": "rotten_tomatoes_link,movie_title,movie_info,directors,actors,"
    "original_release_date,runtime\n"
    "m/harbour,The Harbour Lights,A keeper waits.,Eva van Dam,"
    '"Ana Ruiz, Tom Bell",1994-11-04,101.0\n'
    "m/other,Something Else,,,,,\n",
    "rotten_tomatoes_critic_reviews.csv": "rotten_tomatoes_link,critic_name,top_critic,"
    "publisher_name,review_type,review_score,review_date,review_content\n"
    "m/harbour,Pat Lane,True,The Courier,Fresh,B+,1994-11-05,"
    '"The characters are complex, and the film is beautifully acted from start to finish."\n'
    "m/harbour,,False,The Courier,Rotten,,1994-11-05,\n"
    "m/other,Pat Lane,True,The Courier,Rotten,1/4,1994-11-05,A dull film.\n",
}

_GENOME_COMMON_FILES = {
    "raw/tags.json": _to_json_lines(
        {"tag": "lighthouses", "id": 7}, {"tag": "science fiction", "id": 8}
    ),
    "raw/tag_count.json": _to_json_lines(
        {"item_id": 41, "tag_id": 7, "num": 2}, {"item_id": 41, "tag_id": 8, "num": 9}
    ),
    "raw/ratings.json": _to_json_lines({"item_id": 41, "user_id": 997, "rating": 3.0}),
    "raw/reviews.json": _to_json_lines({"item_id": 41, "txt": "Slow, \r but lovely.\u0085"})
    + _to_json_lines(
        {"item_id": 99, "txt": "About an unlisted title."}, {"item_id": 41, "txt": None}
    ),
}

TAG_GENOME = _GENOME_COMMON_FILES | {
    "raw/metadata.json": _to_json_lines(
        {
            "title": "Harbour Lights, The (1994)",
            "directedBy": "Eva van Dam, Max van Dam",
            "starring": "Ana Ruiz, Tom Bell, Jr.",
            "dateAdded": None,
            "imdbId": "9000001",
            "item_id": 41,
        }
    )
}

BOOK_GENOME = _GENOME_COMMON_FILES | {
    "raw/metadata.json": _to_json_lines(
        {
            "item_id": 41,
            "url": "https://www.goodreads.com/book/show/501.Dune",
            "title": "Dune (Dune Chronicles #1)",
            "authors": "Frank Herbert",
            "lang": "eng",
            "img": "https://example.org/dune.jpg",
            "year": 1965,
            "description": "A desert\nplanet.",
        }
    )
}

GOODBOOKS = {
    "books.csv": "book_id,goodreads_book_id,best_book_id,work_id,isbn,isbn13,authors,"
    "original_publication_year,original_title,title,work_ratings_count,image_url\n"
    '1,501,502,41,306406152,9.78030640616e+12,"Frank Herbert, Tia Translator",1965.0,Dune,'
    '"Dune (Dune Chronicles, #1)",5000,https://example.org/nophoto/book.png\n'
    '2,503,503,42,,,Frank Herbert,,,"The Great Trilogy (Dune Chronicles, #1-3)",90,\n',
    "tags.csv": "tag_id,tag_name\n1,to-read\n2,sci-fi\n3,fantasy\n4,space-opera\n5,fiction\n",
    "book_tags.csv": "goodreads_book_id,tag_id,count\n"
    "501,1,9000\n501,2,800\n501,3,200\n501,4,60\n501,5,400\n503,2,-1\n",
    "ratings.csv": "user_id,book_id,rating\n7,2,3\n7,1,5\n",
    "samples/books.csv": "not the real one",
}
