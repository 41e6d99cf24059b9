"""A tour of Tonearm on its samples, which leaves nothing behind."""

import io
import tempfile
import wave
from pathlib import Path

import numpy as np

from tonearm.client import Client
from tonearm.commands.output.songs import film_line, match_line
from tonearm.commands.output.summary import summary
from tonearm.commands.output.terminal import say
from tonearm.errors import CommandError
from tonearm_shared.audio.decode import load_samples
from tonearm_shared.logs import configure_logs
from tonearm_shared.samples import SAMPLES, catalog_csv
from tonearm_shared.settings import Settings

PIECE = SAMPLES["mountain-king"]
CLIP_RATE = 16000
CLIP_START_SECONDS, CLIP_SECONDS = 24, 8


def noisy_clip() -> bytes:
    """A WAV of part of the piece, under noise that is as loud as the music."""
    music = load_samples(PIECE.path, CLIP_RATE)[CLIP_START_SECONDS * CLIP_RATE :][: CLIP_SECONDS * CLIP_RATE]
    heard = music + np.random.default_rng(0).normal(0, music.std(), len(music))
    file = io.BytesIO()
    with wave.open(file, "wb") as clip:
        clip.setparams((1, 2, CLIP_RATE, 0, "NONE", ""))
        clip.writeframes((heard / np.abs(heard).max() * 32767).astype("<i2").tobytes())
    return file.getvalue()


def show() -> None:
    configure_logs("error")
    with tempfile.TemporaryDirectory() as home:
        # Never the user's own catalog, wherever the environment says that it is.
        settings = Settings(home=Path(home), database_url=None, service_urls={}, shards=1, shard=0)
        with Client.local(settings=settings) as client:
            say("Enrolling the samples. They are MIDI renderings, and will not match a film's own recording.")
            client.import_catalog(catalog_csv().encode())
            for sample in SAMPLES.values():
                say(f"  {client.enrol(sample.path)[0].title}")
            say("")
            say(f"Identifying {CLIP_SECONDS} seconds under noise that is as loud as the music.")
            if not (matches := client.identify(noisy_clip()).matches):
                raise CommandError("The clip was not identified, so this installation is faulty.")
            say(f"  {match_line(matches[0])}")
            for film in matches[0].movies:
                say(f"    in {film_line(film)}")
            say("")
            for line in summary(PIECE.path, client.analyze(PIECE.path)):
                say(line)
