"""A round trip through a lossy codec."""

import av
import numpy as np
import soxr

from tonearm_liveness.features import RATE, Array

# Encoder, decoder, their delay in samples, a quick compression level, and bit rates.
CODECS = (
    ("libopus", "opus", 104, "2", (20_000, 24_000, 32_000, 48_000)),
    ("libmp3lame", "mp3float", 0, "7", (24_000, 32_000, 48_000)),
)
FLUSH = RATE // 2  # samples of silence that push the last real ones out


def through_codec(rng: np.random.Generator, samples: Array) -> Array:
    """The samples as they come back from a codec and bit rate chosen at random."""
    encoder_name, decoder_name, delay, effort, bit_rates = CODECS[rng.integers(len(CODECS))]
    encoder = av.CodecContext.create(encoder_name, "w")
    decoder = av.CodecContext.create(decoder_name, "r")
    assert isinstance(encoder, av.AudioCodecContext) and isinstance(decoder, av.AudioCodecContext)
    encoder.sample_rate, encoder.layout, encoder.format = RATE, "mono", (encoder.codec.audio_formats or [])[0]
    encoder.bit_rate = int(rng.choice(bit_rates))
    encoder.options = {"compression_level": effort}
    encoder.open()
    decoder.layout = "mono"

    headroom = 2 * np.abs(samples).max()
    frame = av.AudioFrame.from_ndarray(np.pad(samples / headroom, (0, FLUSH))[None], format="flt", layout="mono")
    frame.sample_rate = RATE
    decoded = av.AudioFifo()
    for packet in encoder.encode(frame):
        for block in decoder.decode(packet):
            block.pts = None
            decoded.write(block)
    whole = decoded.read()
    assert whole is not None
    back = soxr.resample(whole.to_ndarray()[0], whole.sample_rate, RATE, "MQ")
    return np.asarray(back[delay : delay + len(samples)] * headroom, dtype=np.float32)
