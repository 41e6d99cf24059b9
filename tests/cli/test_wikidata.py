"""The import from Wikidata, against a real SPARQL engine on loopback that fails on demand."""

import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qs

import pyoxigraph
import pytest
import tenacity

from tonearm.library import wikidata
from tonearm.library.wikidata import ATTEMPTS, Wikidata, WikidataError

CONTACT = "me@example.org"
FACTS = """
@prefix wd: <http://www.wikidata.org/entity/> . @prefix t: <http://www.wikidata.org/prop/direct/> .
@prefix r: <http://www.w3.org/2000/01/rdf-schema#> . @prefix x: <http://www.w3.org/2001/XMLSchema#> .
wd:Q9 t:P279 wd:Q11424 .
wd:Q1 t:P31 wd:Q9 ; r:label "Frozen"@en, "La Reine des neiges"@fr ; t:P406 wd:Q11 ; t:P57 wd:Q12, wd:Q13 ;
  t:P577 "2014-01-01T00:00:00Z"^^x:dateTime, "2013-11-27T00:00:00Z"^^x:dateTime .
wd:Q11 t:P658 wd:Q10 . wd:Q10 r:label "Let It Go"@en ; t:P175 wd:Q14 . wd:Q14 r:label "Idina Menzel"@mul .
wd:Q12 r:label "Jennifer Lee"@en . wd:Q13 r:label "Chris Buck"@en, "C. Buck"@mul .
wd:Q2 t:P31 wd:Q11424 ; r:label "Skyfall"@en ; t:P942 wd:Q20 .
wd:Q3 t:P31 wd:Q11424 ; r:label "Sintel"@en ; t:P942 wd:Q30 . wd:Q30 r:label "I Move On"@en ; t:P175 [] .
wd:Q4 t:P31 wd:Q5 ; r:label "No film"@en ; t:P942 wd:Q30 .
"""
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


class Service(BaseHTTPRequestHandler):
    def do_POST(self):
        (query,) = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())["query"]
        self.server.asked.append((self.headers["User-Agent"], query))
        answer = self.server.store.query(query).serialize(format=pyoxigraph.QueryResultsFormat.JSON)
        status, headers, body = self.server.fault(self.path, query) or (200, {}, answer)
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        """Quiet."""


@pytest.fixture
def service(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Service) as server:
        server.store, server.asked, server.waits, server.fault = pyoxigraph.Store(), [], [], lambda *_: None
        server.store.load(FACTS, pyoxigraph.RdfFormat.TURTLE)
        server.endpoint = f"http://127.0.0.1:{server.server_port}/sparql"
        monkeypatch.setattr(wikidata, "PAUSE_SECONDS", 0)
        monkeypatch.setattr(tenacity.nap, "time", SimpleNamespace(sleep=server.waits.append))
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def rows_of(service, contact=CONTACT):
    return [row for rows, _ in Wikidata(contact, service.endpoint, page_films=2).pages() for row in rows]


def test_pages_become_rows_and_each_request_names_the_contact(service):
    assert rows_of(service) == ROWS
    assert [agent.startswith("Tonearm/") and f"({CONTACT})" in agent for agent, _ in service.asked] == [True] * 4


@pytest.mark.parametrize("timeout", [(500, {}, b""), (504, {}, b""), (200, {}, b'{"results": {"bin')])
def test_a_page_that_times_out_is_sent_again_smaller(service, timeout):
    service.fault = lambda _, query: timeout if re.search(r"VALUES \?film { wd:Q\d wd:", query) else None
    assert (rows_of(service), len(service.waits)) == (ROWS, 1)


def test_throttling_is_waited_out(service):
    faults = [(429, {}, b""), (429, {"Retry-After": "170"}, b"")]
    service.fault = lambda *_: faults.pop() if faults else None
    assert (rows_of(service), service.waits) == (ROWS, [170, 60])


@pytest.mark.parametrize("status", [301, 302, 308])
def test_a_redirect_is_followed_with_the_query(service, status):
    service.fault = lambda path, _: (status, {"Location": "/new"}, b"") if path != "/new" else None
    assert rows_of(service) == ROWS


@pytest.mark.parametrize(("status", "requests"), [(403, 1), (503, ATTEMPTS)])
def test_a_ban_is_not_retried_and_an_outage_not_for_ever(service, status, requests):
    service.fault = lambda *_: (status, {}, b"")
    with pytest.raises(WikidataError, match=str(status)):
        rows_of(service)
    assert len(service.asked) == requests


def test_nothing_is_sent_without_a_contact(service):
    with pytest.raises(WikidataError, match="contact"):
        rows_of(service, " ")
    assert service.asked == []


def test_the_command_keeps_what_came_and_goes_on_from_there(tonearm, client, service, monkeypatch):
    monkeypatch.setenv("TONEARM_WIKIDATA_URL", service.endpoint)
    arguments = ("catalog", "import", "wikidata", "--contact", CONTACT, "--endpoint", service.endpoint)
    service.fault = lambda _, query: (500, {}, b"") if "wd:Q3 " in query else None
    failure = tonearm(*arguments)
    assert (failure.status, "Run the same command" in failure.err) == (1, True)
    assert "Chris Buck" in next(client.movies("frozen")).director

    service.fault, service.asked[:] = lambda *_: None, []
    assert "Read 1 row." in tonearm(*arguments[:-2]).out
    assert [song.title for song in client.songs("sintel")] == ["I Move On"]
    assert "Read 2 rows." in tonearm(*arguments).out
