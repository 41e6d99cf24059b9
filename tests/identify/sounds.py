"""Seeded music and the requests that carry it."""

from functools import cache

import numpy as np

from tests.media import pcm_wav
from tonearm_identify.matching.spectrum import RATE
from tonearm_shared.audio.decode import load_samples
from tonearm_shared.audio.recording import Recording
from tonearm_shared.samples import SAMPLES

HEADER = "song,artist,film,year,director,poster_url\n"


@cache
def sample(name):
    return load_samples(SAMPLES[name].path, RATE)


@cache
def tune(seed, seconds=20, pitches=tuple(range(12)), tempo=1):
    """Plucked notes that never repeat, from the given pitch classes."""
    rng = np.random.default_rng(seed)
    time = np.arange(RATE // 2, dtype=np.float32) / RATE
    samples = np.zeros(seconds * RATE + len(time), np.float32)
    for start in (rng.integers(seconds * RATE, size=8 * seconds) / tempo).astype(int):
        hz = 130.81 * 2 ** (rng.choice(pitches) / 12 + rng.integers(3))
        note = sum(np.sin(np.float32(2 * np.pi * hz * partial) * time) / partial for partial in (1, 2, 3))
        samples[start : start + len(time)] += 0.08 * note * np.exp(-9 * time)
    return samples[: seconds * RATE]


def cut(samples, start, seconds):
    return samples[round(start * RATE) : round((start + seconds) * RATE)]


def copy_of(samples, delay=37):
    """As another encoder would leave it: a little later, and duller."""
    return np.convolve(np.pad(samples, (delay, 0)), [0.6, 0.3]).astype(np.float32)


def recording(samples):
    return Recording.from_samples(samples, RATE)


def wav(samples):
    return pcm_wav(samples, RATE)


async def upload(client, route, samples, **fields):
    return await client.post(route, files={"audio": ("clip.wav", wav(samples))}, data=fields)


async def enrol(client, samples, title, artist=""):
    return (await upload(client, "/v1/songs", samples, title=title, artist=artist)).raise_for_status().json()


async def titles_heard(client, samples):
    reply = (await upload(client, "/v1/identify", samples)).raise_for_status()
    return [match["song"]["title"] for match in reply.json()["matches"]]


async def import_rows(client, rows):
    return await client.post("/v1/catalog/import", content=HEADER + rows, headers={"content-type": "text/csv"})
