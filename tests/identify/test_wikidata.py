import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs

import pytest

from tonearm_identify.catalog.wikidata import ATTEMPTS, WikidataError, wikidata_rows

ENTITY = "http://www.wikidata.org/entity/"
CONTACT = "me@example.org"
FIELDS = ("film", "filmLabel", "song", "songLabel", "artistLabel", "directorLabel", "year")
FACTS = [
    ("Q1", "Frozen", "Q10", "Let It Go", "Idina Menzel", "Jennifer Lee", "2014"),
    ("Q1", "Frozen", "Q10", "Let It Go", "Idina Menzel", "Chris Buck", "2013"),
    ("Q2", "Skyfall", "Q20", "Q20", "Adele", None, "2012"),
    ("Q3", "Sintel", "Q30", "I Move On", "http://www.wikidata.org/.well-known/genid/1", None, None),
]
ROWS = [
    {
        "song": "Let It Go",
        "artist": "Idina Menzel",
        "film": "Frozen",
        "year": 2013,
        "director": "Chris Buck, Jennifer Lee",
    },
    {"song": "I Move On", "artist": "", "film": "Sintel", "year": None, "director": ""},
]


def answer(query):
    if page := re.search(r"LIMIT (\d+) OFFSET (\d+)", query):
        rows = [(film,) for film in sorted({fact[0] for fact in FACTS})[int(page[2]) :][: int(page[1])]]
    else:
        rows = [fact for fact in FACTS if f"wd:{fact[0]} " in query]
    cells = [
        {n: {"value": ENTITY * (n in ("film", "song")) + v} for n, v in zip(FIELDS, r, strict=False) if v} for r in rows
    ]
    return json.dumps({"results": {"bindings": cells}})


class MockService(BaseHTTPRequestHandler):
    def do_POST(self):
        (query,) = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())["query"]
        self.server.agents.append(self.headers["User-Agent"])
        status, headers, body = self.server.faults.pop(0) if self.server.faults else (200, {}, answer(query))
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        """Quiet."""


@pytest.fixture
def mock(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), MockService) as server:
        server.agents, server.faults, server.waits = [], [], []
        endpoint = f"http://127.0.0.1:{server.server_port}/sparql"
        server.rows = lambda contact=CONTACT: list(
            wikidata_rows(contact, endpoint=endpoint, page_films=2, sleep=server.waits.append)
        )
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


async def test_pages_become_rows_that_the_catalog_imports(mock, catalog):
    assert (rows := mock.rows()) == ROWS
    assert len(mock.agents) == 4
    assert all(agent.startswith("Tonearm/") and f"({CONTACT})" in agent for agent in mock.agents)
    assert (await catalog.post("/v1/catalog/import", json={"tracks": rows})).json()["links_added"] == 2


def test_throttling_and_timeouts_are_waited_out(mock):
    mock.faults += [(429, {"Retry-After": "17"}, ""), (500, {}, ""), (200, {}, '{"results": {"bin')]
    assert mock.rows() == ROWS
    assert mock.waits[:3] == [17, 60, 60]


@pytest.mark.parametrize(("status", "requests"), [(403, 1), (503, ATTEMPTS)])
def test_a_ban_is_not_retried_and_an_outage_not_for_ever(mock, status, requests):
    mock.faults += [(status, {}, "")] * 10
    with pytest.raises(WikidataError, match=str(status)):
        mock.rows()
    assert len(mock.agents) == requests


def test_nothing_is_sent_without_a_contact(mock):
    with pytest.raises(WikidataError, match="contact"):
        mock.rows(" ")
    assert mock.agents == []
