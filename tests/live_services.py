"""A loopback fake of Wikidata, Wikipedia and Open Library. Use the `live_services` fixture."""

import json
import re
import threading
from collections import deque
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from docentbot.engine.ingest.live import client


@dataclass
class Request:
    """One request that the fake received."""

    path: str
    params: dict
    user_agent: str


def make_statement(value, rank="normal"):
    """Return a Wikidata statement with `value`."""
    return {"mainsnak": {"snaktype": "value", "datavalue": {"value": value}}, "rank": rank}


class FakeLiveServices(ThreadingHTTPServer):
    """Serves made-up films and books for all three services, from one port.

    `failures` queues (status, headers, body) responses for the next requests. `intercept` may
    return such a response for any request. Clearing the `responding` event stalls every response.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.entities, self.articles, self.books = {}, {}, []
        self.requests, self.failures = [], deque()
        self.intercept = lambda request: None
        self.responding = threading.Event()
        self.responding.set()
        self._ids_by_label = {}

    def add_film(
        self,
        imdb_id,
        title,
        year,
        *,
        sitelinks=10,
        director="Mina Seo",
        genres=("thriller film",),
        language="Korean",
        country="South Korea",
        rating="PG-13",
        kind="film",
        extract=None,
    ):
        """Add a film and its article, and return its Wikidata entity."""
        labels = {"P31": [kind], "P57": [director], "P136": genres, "P364": [language]}
        labels |= {"P495": [country], "P1657": [rating], "P161": ["Ana Ruiz"]}
        claims = {
            property_id: [make_statement({"id": self._get_item_id(name)}) for name in names]
            for property_id, names in labels.items()
        }
        claims["P345"] = [make_statement(imdb_id)]
        claims["P577"] = [make_statement({"time": f"+{year}-01-01T00:00:00Z", "precision": 11})]
        claims["P2047"] = [
            make_statement({"amount": "+104", "unit": "http://www.wikidata.org/entity/Q7727"})
        ]
        entity = self._add_entity(title, claims=claims, description=f"{year} {kind} by {director}")
        article_title = f"{title} ({year} film)"
        sites = ["enwiki", *(f"site{index}wiki" for index in range(1, sitelinks))]
        entity["sitelinks"] = {site: {"site": site, "title": article_title} for site in sites}
        self.articles[article_title] = {
            "year": year,
            "title": article_title,
            "pageprops": {"wikibase_item": entity["id"]},
            "thumbnail": {"source": f"https://example.org/{imdb_id}.jpg"},
            "extract": extract
            or f"{title} is a {year} film. It follows a ferry pilot who hides a stowaway.",
        }
        return entity

    def add_book(self, number, title, author, year, **fields):
        """Add the work `OL<number>W`, with other search result `fields`, and return its result."""
        key = f"/works/OL{number}W"
        book = {"key": key, "title": title, "author_name": [author], "first_publish_year": year}
        book |= {"readinglog_count": 100, "subject": ["Fiction", "Fantasy fiction"], **fields}
        self.books.append(book)
        return book

    def get_response(self, request):
        """Return the status, headers and body for `request`."""
        if response := self.failures.popleft() if self.failures else self.intercept(request):
            return response
        if request.path == "/search.json":
            return 200, {}, self._search_books(request.params)
        if request.path == "/w/api.php":
            return 200, {}, self._call_action(request.params)
        return 404, {}, {"error": "notfound"}

    def _add_entity(self, label, **fields):
        id = f"Q{len(self.entities) + 1}"
        labels = {"en": {"language": "en", "value": label}}
        self.entities[id] = {"id": id, "labels": labels, **fields}
        return self.entities[id]

    def _get_item_id(self, label):
        if label not in self._ids_by_label:
            self._ids_by_label[label] = self._add_entity(label, description="concept")["id"]
        return self._ids_by_label[label]

    def _call_action(self, params):
        if params["action"] == "wbsearchentities":
            hits = [
                {"id": id, "description": entity["description"]}
                for id, entity in self.entities.items()
                if entity["labels"]["en"]["value"].lower().startswith(params["search"].lower())
            ]
            return {"search": hits, "success": 1}
        if params["action"] == "wbgetentities":
            ids = params["ids"].split("|")
            if len(ids) > 50:
                return {"error": {"code": "toomanyvalues"}}
            return {"entities": {id: self.entities.get(id, {"missing": ""}) for id in ids}}
        if "titles" in params:
            title = params["titles"].replace("_", " ")
            page = self.articles.get(title, {"title": title, "missing": True})
            return {"query": {"pages": [page]}}
        year = int(re.search(r"\d{4}", params["gsrsearch"])[0])
        pages = [
            {key: page[key] for key in ("title", "pageprops", "thumbnail")}
            for page in self.articles.values()
            if page["year"] == year
        ][int(params["gsroffset"]) :][: int(params["gsrlimit"])]
        return {"batchcomplete": True} | ({"query": {"pages": pages}} if pages else {})

    def _search_books(self, params):
        if "title" in params:
            books = [
                book for book in self.books if params["title"].lower() in book["title"].lower()
            ]
        else:
            first, last = map(int, re.search(r"\[(\d+) TO (\d+)\]", params["q"]).groups())
            books = [book for book in self.books if first <= book["first_publish_year"] <= last]
        books.sort(key=lambda book: -book["readinglog_count"])
        page = books[int(params.get("offset", 0)) :][: int(params["limit"])]
        return {"numFound": len(books), "docs": page}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        request = Request(url.path, dict(parse_qsl(url.query)), self.headers["User-Agent"])
        self.server.requests.append(request)
        self.server.responding.wait()
        status, headers, body = self.server.get_response(request)
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *_):
        pass


@contextmanager
def serve_live_services(monkeypatch):
    """Yield a running fake, and point the services at it, with no rate limit or backoff."""
    with FakeLiveServices() as server:
        for service in (client.WIKIDATA, client.WIKIPEDIA, client.OPEN_LIBRARY):
            monkeypatch.setattr(service, "base_url", server.url)
            monkeypatch.setattr(service, "rate_limit", client.RateLimit(0, 0))
        monkeypatch.setattr(client, "BACKOFF_SECONDS", 0)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.responding.set()
            server.shutdown()
