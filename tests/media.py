"""Media files made for tests, with no other program."""

import functools
import io
import wave

import av
import numpy as np

from tonearm_shared.audio.decode import load_samples
from tonearm_shared.samples import SAMPLES

RATE = 44100


@functools.cache
def music(seconds=12):
    """The loud part of a sample, as (1, samples)."""
    return load_samples(SAMPLES["ode-to-joy"].path, RATE)[None, 33 * RATE : (33 + seconds) * RATE]


def frame_of(samples, rate=RATE, layout=None, start=0):
    layout = layout or ("mono", "stereo")[len(samples) - 1]
    packed = np.ascontiguousarray(samples.T, np.float32).reshape(1, -1)
    frame = av.AudioFrame.from_ndarray(packed, format="flt", layout=layout)
    frame.sample_rate, frame.pts = rate, round(start * rate)
    return frame


def encode(samples, format="wav", codec="pcm_s16le", *, rate=RATE, layout=None, tags=None, options=None):
    """`samples` is (channels, samples) at RATE."""
    frame, file = frame_of(samples, layout=layout), io.BytesIO()
    with av.open(file, "w", format, options=options) as container:
        container.metadata.update(tags or {})
        stream = container.add_stream(codec, rate, layout=frame.layout.name)
        container.mux(stream.encode(frame) + stream.encode(None))
    return file.getvalue()


def pcm_wav(samples, rate):
    """Mono 16-bit, at the samples' own rate."""
    with wave.open(data := io.BytesIO(), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes((np.clip(samples, -1, 1) * 32767).astype("<i2").tobytes())
    return data.getvalue()


def film(*tracks, seconds=12, delay=0, default=0, flag=av.stream.Disposition.default):
    """Matroska with a video stream, and each track as an audio stream that starts after `delay` seconds."""
    file = io.BytesIO()
    with av.open(file, "w", "matroska") as container:
        video = container.add_stream("mpeg4", 1, width=16, height=16)
        streams = [container.add_stream("flac", RATE, layout="mono") for _ in tracks]
        for index, stream in enumerate(streams):
            stream.disposition = flag.value if index == default else 0
        for _ in range(seconds):
            container.mux(video.encode(av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), np.uint8))))
        container.mux(video.encode(None))
        for stream, track in zip(streams, tracks, strict=True):
            container.mux(stream.encode(frame_of(track, start=delay)) + stream.encode(None))
    return file.getvalue()
