"""Looking up one title in the live services."""

import asyncio

import pytest

from docentbot.engine.ingest.live.client import ServiceError
from docentbot.engine.ingest.lookup import look_up_title

CONTACT = "ops@example.org"


async def look_up(medium, title, year=None, timeout=60):
    return await look_up_title(medium, title, year, CONTACT, timeout=timeout)


async def test_films_are_returned_best_known_first_with_their_facts(live_services):
    live_services.add_film("tt9000001", "Low Tide", 1982, sitelinks=3)
    live_services.add_film("tt9000002", "Low Tide", 2019, genres=["romantic comedy film"])
    live_services.add_film("tt9000003", "Low Tide Rising", 2020)
    live_services.add_film("tt9000004", "Low Tide", 2021, genres=["pornographic film"])
    live_services.add_film("tt9000005", "Low Tide", 2022, kind="television series")
    live_services.add_film("tt9000006", "Low Tide", 2999)
    film, namesake = await look_up("film", "low tide")
    assert (film.id, film.year, film.length, namesake.id) == ("tt9000002", 2019, 104, "tt9000001")
    assert (film.creators, film.genres) == (["Mina Seo"], ["Romance", "Comedy"])
    assert (film.languages, film.countries, film.min_age) == (["Korean"], ["South Korea"], 13)
    assert film.premise == "It follows a ferry pilot who hides a stowaway."
    assert film.image and film.url.startswith("https://en.wikipedia.org/wiki/Low_Tide")
    assert [film.id for film in await look_up("film", "Low Tide", 1983)] == ["tt9000001"]
    assert all(request.user_agent.endswith(f"({CONTACT})") for request in live_services.requests)


async def test_book_has_edition_aliases_and_a_description(live_services):
    description = {"value": "When the *orchard* floods, two sisters must share one boat.\n----\nx"}
    live_services.add_book(
        7,
        "The Salt Orchard",
        "Mira Okonkwo",
        2023,
        description=description,
        isbn=["0306406152", "9780306406157", "bad"],
        id_goodreads=["55"],
    )
    [book] = await look_up("book", "Salt Orchard")
    assert (book.id, book.aliases) == ("ol7", ["goodreads:55", "isbn:9780306406157"])
    assert book.premise == "When the orchard floods, two sisters must share one boat."


@pytest.mark.parametrize("medium", ["film", "book"])
async def test_unknown_title_has_no_results(live_services, medium):
    assert await look_up(medium, "Nothing") == []
    assert len(live_services.requests) == 1


@pytest.mark.parametrize("medium", ["film", "book"])
@pytest.mark.parametrize(
    "response",
    [
        (429, {"Retry-After": "60"}, b""),
        (403, {}, b""),
        (404, {}, b""),
        (200, {}, b"<html>"),
        (200, {}, []),
        (200, {}, {}),
        (200, {}, {"error": {"code": "no-such-entity"}}),
        (200, {}, {"errors": [{"code": "maxlag"}]}),
    ],
)
async def test_failure_raises_without_a_retry(live_services, medium, response):
    live_services.failures.append(response)
    with pytest.raises(ServiceError):
        await look_up(medium, "Low Tide")
    assert len(live_services.requests) == 1


async def test_retry_after_applies_to_later_look_ups(live_services):
    live_services.failures.append((429, {"Retry-After": "600"}, b""))
    for timeout in (60, 0.05):
        with pytest.raises(ServiceError):
            await look_up("book", "Low Tide", timeout=timeout)
    assert len(live_services.requests) == 1


async def test_failed_article_request_still_returns_the_film(live_services):
    live_services.add_film("tt9000001", "Low Tide", 2019)
    live_services.intercept = lambda request: "titles" in request.params and (500, {}, b"")
    [film] = await look_up("film", "Low Tide")
    assert film.summary is None


async def test_stalled_look_up_can_be_canceled(live_services):
    live_services.responding.clear()
    task = asyncio.create_task(look_up("film", "Low Tide"))
    while not live_services.requests:
        await asyncio.sleep(0.01)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
