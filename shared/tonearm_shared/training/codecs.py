"""A round trip through a lossy codec, so that a model cannot tell classes apart by how their files were saved."""

import io
from typing import Literal

import av
import numpy as np
import soxr

from tonearm_shared.dsp.arrays import Floats

Codec = Literal["mp3", "opus", "aac"]

# The encoder, a container that records its delay, and its quickest settings.
ENCODERS: dict[Codec, tuple[str, str, dict[str, str]]] = {
    "mp3": ("libmp3lame", "mp3", {"compression_level": "7"}),
    "opus": ("libopus", "ogg", {"compression_level": "2"}),
    "aac": ("aac", "mp4", {"aac_coder": "fast"}),
}
BIT_RATES = (20_000, 24_000, 32_000, 48_000, 64_000)  # for one channel


def round_trip(samples: Floats, rate: int, codec: Codec, bits_per_second: int) -> Floats:
    """Mono samples as they come back from a codec, at the same rate, level and length, and with no delay."""
    encoder, container_format, options = ENCODERS[codec]
    supported = av.Codec(encoder, "w").audio_rates or [rate]
    coded_rate = min((each for each in supported if each >= rate), default=max(supported))
    full_scale = 2 * float(np.abs(samples).max()) or 1.0
    frame = av.AudioFrame.from_ndarray(soxr.resample(samples / full_scale, rate, coded_rate)[None], "fltp", "mono")
    frame.sample_rate, frame.pts = coded_rate, 0

    file = io.BytesIO()
    with av.open(file, "w", container_format) as output:
        stream = output.add_stream(encoder, coded_rate, options, layout="mono", bit_rate=bits_per_second)
        assert isinstance(stream, av.AudioStream)
        output.mux([*stream.encode(frame), *stream.encode(None)])
    file.seek(0)
    with av.open(file, "r") as coded:
        frames = list(coded.decode(audio=0))
    decoded = soxr.resample(np.concatenate([each.to_ndarray()[0] for each in frames]), frames[0].sample_rate, rate)
    restored: Floats = np.pad(decoded, (0, max(0, len(samples) - len(decoded))))[: len(samples)] * full_scale
    return restored


def random_round_trip(samples: Floats, rate: int, rng: np.random.Generator) -> Floats:
    """Through a codec and a bit rate chosen at random."""
    return round_trip(samples, rate, list(ENCODERS)[rng.integers(len(ENCODERS))], int(rng.choice(BIT_RATES)))
