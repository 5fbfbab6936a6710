"""Synthetic export files that reproduce the irregularities of each service's format."""

import io
from zipfile import ZIP_DEFLATED, ZipFile

HEAT, FARGO, ALIEN, AMELIE = "tt0113277", "tt0116282", "tt0078748", "tt0211915"
PRIVATE_NOTE = "lent-it-to-my-therapist"


def create_zip(files):
    """Return the bytes of a ZIP archive of `files`, a mapping from name to content."""
    buffer = io.BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


LETTERBOXD_RATINGS = """Date,Name,Year,Letterboxd URI,Rating
2021-03-25,Heat,1995,https://boxd.it/a,5
2021-04-02,Amélie,2001,https://boxd.it/b,0.5
2021-04-03,The Salt Orchard,2031,https://boxd.it/c,4
"""
_DIARY_HEADER = "Date,Name,Year,Letterboxd URI,Rating,Rewatch"
LETTERBOXD = create_zip(
    {
        "profile.csv": f"Username,Email Address\nana,{PRIVATE_NOTE}@example.org\n",
        "ratings.csv": LETTERBOXD_RATINGS,
        "diary.csv": f"{_DIARY_HEADER},Tags,Watched Date\n"
        "2022-01-01,Heat,1995,https://boxd.it/d,3,Yes,,2022-01-01\n",
        "reviews.csv": f"{_DIARY_HEADER},Review,Tags,Watched Date\n"
        '2020-01-01,Heat,1995,https://boxd.it/e,2,,"<i>Tense</i> &amp; long.",,2020-01-01\n',
        "watched.csv": "Date,Name,Year,Letterboxd URI\n2021-05-01,Fargo,1996,https://boxd.it/f\n",
        "watchlist.csv": "Date,Name,Year,Letterboxd URI\n2021-06-01,Alien,1979,https://boxd.it/g\n",
        "deleted/diary.csv": f"{_DIARY_HEADER}\n2019-01-01,Jaws,1975,https://boxd.it/h,1,\n",
    }
)

IMDB_BEFORE_2018 = f'''\
"position","const","created","modified","description","Title","Title type","Directors",\
"You rated","IMDb Rating","Year"
"1","tt0113277","Sat Apr 23 00:00:00 2011","","{PRIVATE_NOTE}","Heat - La sfida","Feature Film",\
"Michael Mann","10","8.3","1995"
"2","tt0211915","Fri May 13 00:00:00 2011","","","Il favoloso mondo","Feature Film",\
"Jean-Pierre Jeunet","1","8.3","2001"
'''
IMDB_2018 = """\
Const,Your Rating,Date Rated,Title,URL,Title Type,IMDb Rating,Runtime (mins),Year,Genres,\
Num Votes,Release Date,Directors
tt0113277,10,2021-03-25,Heat,https://www.imdb.com/title/tt0113277/,movie,8.3,170,1995,\
"Crime, Drama",1,1995-12-06,Michael Mann
tt0211915,1,2021-04-02,Amélie,https://www.imdb.com/title/tt0211915/,movie,8.3,122,2001,\
Comedy,1,2001-04-25,Jean-Pierre Jeunet
"""
IMDB_2025 = """\
Const,Your Rating,Date Rated,Title,Original Title,Title Type,IMDb Rating,Year
tt0113277,10,2025-08-26,Heat - La sfida,Heat,Film,8.3,1995
tt0211915,1,2025-08-24,Il favoloso mondo,Le fabuleux destin d'Amélie Poulain,Film,8.3,2001
tt9900001,8,2025-08-24,Fargo,Fargo,Episodio TV,7.0,1996
"""
MOVIELENS = """\
movie_id,imdb_id,tmdb_id,rating,average_rating,title
6,0113277,949,5.0,3.8,Heat (1995)
4973,211915,194,0.5,4.1,"Amelie (Fabuleux destin d'Amélie Poulain, Le) (2001)"
"""

GOODREADS = f'''\
Book Id,Title,Author,Author l-f,ISBN,ISBN13,My Rating,Average Rating,Year Published,\
Original Publication Year,Date Read,Date Added,Exclusive Shelf,My Review,Private Notes
11,"Dune (Dune, #1)",Frank Herbert,"Herbert, Frank","=""0306406152""","=""""",5,4.3,2019,\
1965,2020/09/21,2010/11/01,read,Sand.<br/><br/>More sand.,{PRIVATE_NOTE}
12,1984,George Orwell,"Orwell, George","=""""","=""""",0,4.2,2003,1949,,2011/01/02,read,,
13,The Martian,Andy Weir,"Weir, Andy","=""""","=""""",0,4.4,2014,2011,,2012/01/02,to-read,,
'''
STORYGRAPH = """\
Title,Authors,ISBN/UID,Read Status,Date Added,Last Date Read,Star Rating,Review
Dune,Frank Herbert,9.78031E+12,read,11/1/2010,9/21/2020,4.75,<div>Sand.</div>
1984,George Orwell,,read,1/2/2011,,,
The Martian,Andy Weir,B00EMXBDMA,to-read,1/2/2012,,,
"""
