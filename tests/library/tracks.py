"""Tracks with chosen answers, handed to the library as the gateway does."""

import hashlib

import numpy as np

from tonearm_library.features import RATE, signature
from tonearm_shared.audio.recording import Recording
from tonearm_shared.contract.genre import EMBEDDING_SIZE
from tonearm_shared.keys import Key

MODEL = {"name": "default", "version": "1"}


def direction(degrees):
    """Two of these have the cosine of the angle between them."""
    return [np.cos(np.radians(degrees)), np.sin(np.radians(degrees))] + [0] * (EMBEDDING_SIZE - 2)


def signature_of(samples):
    with Recording.from_samples(samples, RATE) as recording:
        return signature(recording)


def submission(title, *, path=None, tempo=120, key="8A", genre="rock", live=False, energy=0.5, mood="happy", **more):
    key = key and Key.parse(key)
    tags = {"title": title, "artist": more.get("artist"), "isrc": more.get("isrc"), "date": more.get("date")}
    audio = {"duration": more.get("duration", 200), "sample_rate": 44100, "channels": 2, "tags": tags}
    audio |= {"codec": more.get("codec", "mp3"), "bit_rate": more.get("bit_rate", 128_000)}
    audio["sha256"] = hashlib.sha256(repr([title, audio]).encode()).hexdigest()
    rhythm = {"tempo": tempo, "key": key and key.name, "camelot": key and key.camelot}
    unused = dict.fromkeys(("probability", "title_live", "outlier", "reason"))
    answers = {
        "audio": audio,
        "genre": {"genre": genre, "model": MODEL},
        "features": {"energy": energy, "mood": mood, "moods": {mood: 1}, "model": MODEL},
        "segments": {"sections": [], **rhythm, "model": MODEL, "rhythm_model": MODEL},
        "liveness": {"live": live, "crowd": [], "model": MODEL, **unused},
        "embedding": {
            "vector": more.get("vector", direction(more.get("angle", 0))),
            "model": MODEL | {"version": more.get("version", "1")},
        },
        "signature": signature_of(more["sound"]).model_dump() if "sound" in more else None,
    }
    return {"change": {"spotify_id": more.get("spotify_id")}, "path": path, "answers": answers}


async def add(client, title, **values):
    given = submission(title, **values)
    reply = await client.put(f"/v1/tracks/files/{given['answers']['audio']['sha256']}", json=given)
    assert reply.is_success, reply.text
    return reply.json()


async def titles(client, route="/v1/tracks", **query):
    """Of every page."""
    found, reply = [], await client.get(route, params=query)
    while True:
        assert reply.is_success, reply.text
        found += [track["title"] for track in reply.json()["items"]]
        if not reply.json().get("next"):
            return found
        reply = await client.get(reply.json()["next"])
