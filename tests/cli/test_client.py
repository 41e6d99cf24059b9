import io
import pickle
import re
from pathlib import Path

import httpx
import pytest

from tonearm import ApiError, Client

SUMMARY = {"revision": "r", "songs": 1, "movies": 2, "recordings": 3}


def scripted(*replies, **options):
    """A client of a server that gives these replies in turn, and the requests that it got."""
    requests = []

    def reply(request):
        request.read()
        requests.append(request)
        if isinstance(answer := replies[len(requests) - 1], Exception):
            raise answer
        return answer

    return Client("http://localhost", transport=httpx.MockTransport(reply), **options), requests


def problem(status, code, wait=0):
    body = {"title": code, "status": status, "code": code, "detail": "Why."}
    return httpx.Response(status, json=body, headers={"Retry-After": str(wait)})


def test_the_manuals_example_prints_what_it_says(client, capsys, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs/client.md").read_text()
    example = re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1]
    monkeypatch.setattr("tonearm.Client", lambda _: client)  # this server has another port, and a key
    exec(example, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"  # (.*)", example)


def test_a_path_bytes_and_an_open_file_give_one_typed_answer(client, clips):
    path = clips["ode-to-joy"]
    sources = (path, str(path), path.read_bytes(), io.BytesIO(path.read_bytes()))
    first, *others = (client.analyze(audio, include=["hits"], artist="Mỹ Tâm") for audio in sources)
    assert (first.audio.tags.title, first.hits.tracks[0].chart, first.genre) == ("Ode to Joy", "zalo", None)
    assert others == [first] * 3


def test_rows_may_be_dictionaries_with_missing_values(client):
    ranking = client.rank([{"id": 7, "title": "New", "artist_name": "Drake", "duration": float("nan")}])
    assert (ranking.tracks[0].id, ranking.tracks[0].known_artist) == (7, True)


def test_a_problem_is_raised_with_its_code(client):
    with pytest.raises(ApiError, match="not audio") as raised:
        client.identify(b"<html></html>")
    error = pickle.loads(pickle.dumps(raised.value))  # as a process pool sends it back
    assert (error.status, error.code) == (415, "not_media")


def test_a_busy_server_gets_the_whole_file_again():
    found = httpx.Response(200, json={"matches": [], "catalog_revision": "r", "model": {"name": "m", "version": "1"}})
    client, requests = scripted(problem(503, "overloaded"), problem(429, "rate_limited"), found, api_key="k\n")
    assert client.identify(io.BytesIO(b"the sound")).matches == []
    assert [(b"the sound" in r.content, r.headers["Authorization"]) for r in requests] == [(True, "Bearer k")] * 3


@pytest.mark.parametrize("reply", [problem(429, "rate_limited", wait=60), problem(503, "unavailable")])
def test_it_does_not_wait_past_its_patience_or_for_a_service_that_is_down(reply):
    client, requests = scripted(reply, httpx.Response(200, json=SUMMARY), patience=5)
    with pytest.raises(ApiError, match="Why"):
        client.catalog()
    assert len(requests) == 1


def test_a_dropped_connection_is_tried_once_more():
    dropped = httpx.RemoteProtocolError("Server disconnected")
    client, _ = scripted(dropped, httpx.Response(200, json=SUMMARY), dropped, dropped)
    assert client.catalog().recordings == 3
    with pytest.raises(ApiError) as raised:
        client.catalog()
    assert raised.value.code == "connection_lost"


@pytest.mark.parametrize("status", [200, 301, 404])
def test_another_kind_of_server_is_named_as_such(status):
    client, _ = scripted(httpx.Response(status, html="<h1>Welcome</h1>"))
    with pytest.raises(ApiError, match="Check the address"):
        client.catalog()


def test_a_key_that_cannot_be_sent_is_not_quoted():
    with pytest.raises(ApiError) as raised:
        Client(api_key="sec\nret")
    assert "sec" not in str(raised.value)
