"""Audio files for the command's tests."""

import av

from tonearm_shared.audio.decode import load_samples
from tonearm_shared.samples import SAMPLES

RATE = 24_000
CODECS = {
    ".mp3": "libmp3lame",
    ".flac": "flac",
    ".mka": "flac",
    ".ogg": "vorbis",
    ".opus": "libopus",
    ".m4a": "aac",
    ".wav": "pcm_s16le",
    ".aiff": "pcm_s16be",
    ".wv": "wavpack",
    ".wma": "wmav2",
}


def excerpt(name, start, seconds):
    return load_samples(SAMPLES[name].path, RATE)[start * RATE : (start + seconds) * RATE]


def encode(path, sound, container=None, options=None, **tags):
    with av.open(str(path), "w", container, options) as output:
        layout = "stereo" if path.suffix == ".ogg" else "mono"  # all that FFmpeg's own Vorbis encoder takes
        stream = output.add_stream(CODECS[path.suffix], RATE, {"strict": "-2"}, layout=layout, bit_rate=64_000)
        (stream if path.suffix in (".opus", ".ogg") else output).metadata.update(tags)
        frame = av.AudioFrame.from_ndarray(sound[None], "flt", "mono")
        frame.sample_rate, frame.pts = RATE, 0
        output.mux([*stream.encode(frame), *stream.encode(None)])
    return path
