"""Adding and updating the live sources, against a loopback fake of the services."""

import asyncio
import logging
import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from filelock import FileLock

from docentbot.bot.commands import background
from docentbot.engine.domain.dataset import Dataset, ItemRecord
from docentbot.engine.domain.errors import DocentError
from docentbot.engine.ingest import sources
from docentbot.engine.ingest.live import client as live_client
from docentbot.engine.ingest.live import crawl
from docentbot.engine.ingest.live.crawl import Tier
from docentbot.engine.ingest.live_sources import get_crawl_directory
from tests.ingest import samples
from tests.ingest.samples import write_files
from tests.ingest.test_library_command import run_command

YEAR = datetime.now(UTC).year - 1
ARTICLE = (
    "Low Tide is a thriller film. The film follows a ferry pilot who hides a stowaway.\n\n\n"
    "== Plot ==\nJun pilots a ferry. One night she hears knocking. "
    + "The crossing continues. "
    * 8
    + "The captain is the killer.\n\n\n== Reception ==\n\n\n=== Box office ===\nIt earned little."
    "\n\n\n=== Critical response ===\n"
    "The characters are complex, and the film is beautifully acted from start to finish.\n"
)


@pytest.fixture(autouse=True)
def _limit_pages(monkeypatch):
    """Crawl two pages of each of three years, instead of several hundred pages."""
    limited_sources = tuple(
        replace(source, read=replace(source.read, tiers=[Tier(3, 1, 2)]))
        if isinstance(source.read, crawl.Crawler)
        else source
        for source in sources.SOURCES
    )
    monkeypatch.setattr(sources, "SOURCES", limited_sources)


def add_films(live_services, count, year=YEAR):
    for index in range(count):
        live_services.add_film(f"tt9{year}{index:02}", f"Tide {year} {index}", year)


def get_items(shelf_manager, shelf="new"):
    catalog = shelf_manager.open_shelf(shelf).catalog
    ids = [f"tt9{year}{index:02}" for year in (YEAR, YEAR - 1) for index in range(99)]
    return {id: item for id in ids if (item := catalog.find_item(id))}


def list_article_requests(live_services):
    return [r.params["titles"] for r in live_services.requests if "titles" in r.params]


def test_wikidata_adds_every_page_with_articles(live_services, shelf_manager, monkeypatch):
    monkeypatch.setenv("DOCENT_CONTACT", "ops@example.org")
    add_films(live_services, 55)
    live_services.add_film("tt8000001", "Low Tide", YEAR - 1, extract=ARTICLE)
    live_services.add_film("tt8000002", "Blue", YEAR, genres=["pornographic film"])
    live_services.add_film("tt8000003", "Broken", YEAR)["claims"]["P57"] = [{"mainsnak": 1}]
    live_services.failures += [(429, {}, b""), (200, {}, {"error": {"code": "maxlag"}})]
    output = run_command("add", "wikidata", "--shelf", "new")
    assert "Time: about" in output and "Added wikidata: 56 titles, 1 review." in output
    shelf = shelf_manager.open_shelf("new")
    film = shelf.catalog.find_item("tt8000001")
    assert film.premise == "It follows a ferry pilot who hides a stowaway."
    assert "Jun pilots a ferry." in film.summary and "killer" not in film.summary
    assert film.image and film.url.startswith("https://en.wikipedia.org/wiki/Low_Tide")
    assert all("(ops@example.org)" in request.user_agent for request in live_services.requests)


def test_card_and_quotation_credit_the_article(live_services, client, shelf_manager):
    live_services.add_film("tt8000001", "Low Tide", YEAR, extract=ARTICLE)
    shelf_manager.add_source("wikidata", shelf="new")
    client.click_button("New", client.send_message("/shelves"))
    card = client.click_button("Its card", client.send_message("/why Low Tide"))
    assert "From Wikipedia (CC BY-SA)" in card
    assert "The article in Wikipedia" in card and "The characters are complex" in card
    assert "wikipedia.org/wiki/Low_Tide" in card.messages[0].text


def test_real_vote_count_replaces_an_earlier_estimate(merge_records):
    estimated = Dataset(
        [ItemRecord("tt8000001", "Low Tide", 2020, votes=900)], has_estimated_votes=True
    )
    counted = Dataset([ItemRecord("own-1", "Low Tide", 2020, votes=40)], joins_by_title=True)
    assert merge_records("film", counted, estimated)["tt8000001"].votes == 40


def test_interrupted_crawl_is_usable_and_resumes(live_services, shelf_manager, monkeypatch):
    monkeypatch.setattr(crawl, "FIRST_CHECKPOINT", 2)
    add_films(live_services, 3)
    add_films(live_services, 2, YEAR - 1)
    save_page = crawl.CrawlStore.save_page

    def interrupt_at_older_year(store, key, *arguments):
        if str(YEAR - 1) in key:
            raise KeyboardInterrupt
        save_page(store, key, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(crawl.CrawlStore, "save_page", interrupt_at_older_year)
        with pytest.raises(DocentError, match="run the same command again"):
            run_command("add", "wikidata", "--shelf", "new")
    assert len(get_items(shelf_manager)) == 3
    assert shelf_manager.list_refreshable_entries(datetime.now(UTC).date())

    live_services.requests.clear()
    run_command("add", "wikidata", "--shelf", "new")
    assert [bool(item.premise) for item in get_items(shelf_manager).values()] == [True] * 5
    assert not [
        request
        for request in live_services.requests
        if str(YEAR) in request.params.get("gsrsearch", "") and request.params["gsroffset"] == "0"
    ]
    assert not shelf_manager.list_refreshable_entries(datetime.now(UTC).date())


def test_one_failing_article_does_not_block_the_others(live_services, shelf_manager):
    add_films(live_services, 3)
    live_services.intercept = lambda request: (
        "_0_" in request.params.get("titles", "") and (200, {}, {"error": {"code": "badtitle"}})
    )
    with pytest.raises(DocentError, match=r"badtitle.*resume"):
        shelf_manager.add_source("wikidata", shelf="new")
    assert [bool(item.premise) for item in get_items(shelf_manager).values()] == [False, True, True]
    live_services.intercept = lambda request: None
    live_services.requests.clear()
    shelf_manager.add_source("wikidata", shelf="new")
    assert len(live_services.requests) == 1


def test_update_adds_new_films_and_removes_nothing(live_services, shelf_manager):
    add_films(live_services, 2)
    add_films(live_services, 1, YEAR - 1)
    shelf_manager.add_source("wikidata", shelf="new")
    stored_items = get_items(shelf_manager)
    del live_services.articles[f"Tide {YEAR} 0 ({YEAR} film)"]
    article = live_services.articles[f"Tide {YEAR} 1 ({YEAR} film)"]
    article["extract"] = ""
    del live_services.entities[article["pageprops"]["wikibase_item"]]["claims"]["P57"]
    live_services.add_film(f"tt9{YEAR}50", "High Tide", YEAR)
    live_services.requests.clear()
    assert "Updated wikidata. The new shelf has 4 films" in run_command("update")
    items = get_items(shelf_manager)
    for id, stored_item in stored_items.items():
        assert (items[id].summary, items[id].creators) == (stored_item.summary, ("Mina Seo",))
    assert len(list_article_requests(live_services)) == 2


@pytest.mark.parametrize(
    ("response", "message"),
    [
        ((503, {}, b""), "503"),
        ((403, {}, b""), "refused"),
        ((429, {"Retry-After": "7200"}, b""), "pause of 120 minutes"),
        ((200, {}, b"<html>"), "not JSON"),
        ((200, {}, {"numFound": 0, "docs": []}), "no titles"),
    ],
)
def test_failed_update_leaves_the_shelf(live_services, shelf_manager, response, message):
    live_services.add_book(1, "The Salt Orchard", "Mira Okonkwo", YEAR)
    version = shelf_manager.add_source("openlibrary", shelf="new") and shelf_manager.get_version(
        "new"
    )
    live_services.intercept = lambda request: response
    with pytest.raises(DocentError, match=f"Could not update openlibrary.*{message}"):
        run_command("update")
    assert shelf_manager.get_version("new") == version


def test_books_join_existing_ones_and_keep_real_votes(live_services, shelf_manager):
    existing_books = [
        ItemRecord("gr5", "The Salt Orchard", creators=["Mira Okonkwo"], votes=70),
        ItemRecord("bk-glass-bees", "Glass Bees", creators=["Tom Bell"]),
    ]
    shelf_manager.create_shelf("new", "book", [Dataset(existing_books)])
    live_services.add_book(1, "The salt orchard", "Mira Okonkwo", YEAR, id_goodreads=["55"])
    live_services.add_book(2, "Glass Bees", "Tom Bell", YEAR, isbn=["0306406152"])
    for number in range(3, 105):
        live_services.add_book(number, f"Almanac {number}", "Ana Ruiz", YEAR)
    live_services.add_book(200, "Almanac 3", "Ana Ruiz", YEAR - 1)
    live_services.add_book(201, "Blue", "Ana Ruiz", YEAR, subject=["Fiction, erotica, general"])
    catalog = shelf_manager.add_source("openlibrary", shelf="new").catalog
    assert len(catalog) == 104
    expected_ids = {"ol1": "gr5", "goodreads:55": "gr5", "ol200": "ol3"}
    expected_ids |= {"isbn:9780306406157": "bk-glass-bees"}
    assert {alias: catalog.find_item(alias).id for alias in expected_ids} == expected_ids
    assert catalog.votes[catalog.get_index("gr5")] == 70


def test_source_removed_during_an_update_stays_removed(live_services, shelf_manager):
    shelf_manager.create_shelf("new", "book", [Dataset([ItemRecord("gr5", "Glass Bees")])])
    live_services.add_book(1, "The Salt Orchard", "Mira Okonkwo", YEAR)
    shelf_manager.add_source("openlibrary", shelf="new")

    def remove_source(request):
        live_services.intercept = lambda request: None
        shelf_manager.remove_source("openlibrary")

    live_services.intercept = remove_source
    with pytest.raises(DocentError, match="was removed"):
        run_command("update")
    assert len(shelf_manager.open_shelf("new").catalog) == 1


def test_second_crawl_of_a_service_is_refused(live_services, shelf_manager, tmp_path):
    directory = get_crawl_directory(tmp_path / "home" / "shelves" / "other", "wikidata")
    with (
        FileLock(directory.with_name(".wikidata.lock")),
        pytest.raises(DocentError, match="already fetching"),
    ):
        shelf_manager.add_source("wikidata", shelf="new")
    assert not live_services.requests


def test_live_source_refuses_a_local_path(shelf_manager, tmp_path):
    with pytest.raises(DocentError, match="live service"):
        shelf_manager.add_source("wikidata", tmp_path)


async def test_requests_keep_the_interval_and_retry_after(live_services, monkeypatch):
    clock = [0.0]

    async def advance_clock(seconds):
        clock[0] += seconds

    with monkeypatch.context() as patch:
        patch.setattr(live_client, "time", type("Clock", (), {"monotonic": lambda: clock[0]}))
        patch.setattr(live_client, "asyncio", type("Scheduler", (), {"sleep": advance_clock}))
        patch.setattr(live_client.WIKIDATA, "rate_limit", live_client.RateLimit(1, 6))
        request_times = []
        responses = iter([(429, {"Retry-After": "30"}, b""), (200, {}, {}), (200, {}, {})])
        live_services.intercept = lambda _: request_times.append(clock[0]) or next(responses)
        async with live_client.open_client(None, attempts=2) as service_client:
            for _ in range(2):
                await service_client.call_action_api(live_client.WIKIDATA, "query")
    assert request_times == [0, 30, 36]


def test_imdb_update_retains_titles_and_is_due_after_a_week(file_server, shelf_manager):
    write_files(file_server.directory, samples.IMDB)
    shelf_manager.add_source("imdb", file_server.url, "new")
    shelf_manager.add_source("imdb", file_server.directory, "local")
    today = datetime.now(UTC).date()
    assert not shelf_manager.list_refreshable_entries(today + timedelta(days=5))
    [(name, _)] = shelf_manager.list_refreshable_entries(today + timedelta(days=7))
    assert name == "new"

    header = "tconst\taverageRating\tnumVotes\n"
    write_files(file_server.directory, {"title.ratings.tsv.gz": header})
    with pytest.raises(DocentError, match="lists no titles"):
        run_command("update")
    write_files(file_server.directory, {"title.ratings.tsv.gz": header + "tt9000004\t6.0\t5000\n"})
    assert "The new shelf has 3 films" in run_command("update")


async def test_server_update_runs_in_a_child_process(file_server, shelf_manager, tmp_path, caplog):
    write_files(file_server.directory, samples.IMDB)
    shelf_manager.add_source("imdb", file_server.url, "new")
    version = shelf_manager.get_version("new")
    get_crawl_directory(tmp_path / "home" / "shelves" / "new", "imdb").mkdir(parents=True)
    with caplog.at_level(logging.INFO):
        await background.update_due_sources(tmp_path / "home")
    assert "Updated imdb" in caplog.text and shelf_manager.get_version("new") != version


async def test_canceling_the_server_update_ends_its_process(tmp_path, monkeypatch):
    pids = asyncio.Queue()
    monkeypatch.setattr(background, "FIRST_CHECK_SECONDS", 0)
    monkeypatch.setattr(background, "_lower_priority", pids.put_nowait)
    task = asyncio.create_task(background.update_library_periodically(tmp_path / "home"))
    pid = await pids.get()
    task.cancel()
    await asyncio.wait([task])
    with pytest.raises(ProcessLookupError):
        background.os.kill(pid, 0)


def test_background_process_reports_to_its_log(tmp_path):
    log_path = tmp_path / "add.log"
    background.start_adding_source(tmp_path / "home", log_path, "wikidata", "--from", str(tmp_path))
    deadline = time.monotonic() + 120
    while "live service" not in log_path.read_text():
        assert time.monotonic() < deadline
        time.sleep(0.05)
