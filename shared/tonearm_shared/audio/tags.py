"""What a file says of itself: its codec, its tags, and a video's clock."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import av
from av.container import InputContainer

from tonearm_shared.audio.container import video_streams
from tonearm_shared.audio.limits import clean_tag
from tonearm_shared.audio.parts import Part
from tonearm_shared.audio.tag_blocks import Block, fields_of, tag_blocks, text_of, texts_of
from tonearm_shared.contract.common import AudioInfo, Skipped, Tags
from tonearm_shared.spotify_ids import SPOTIFY_ID, SPOTIFY_LINK

SEPARATOR = "; "
SOURCES = {
    **{name: [name] for name in ("title", "album", "composer", "genre", "date")},
    "artist": ["artist", "albumartist"],
    "publisher": ["publisher", "label", "organization"],
}
ISRC = re.compile(r"(?:^|:ISRC:)([A-Z]{2}[A-Z0-9]{3}\d{7})$")  # iTunes writes `label:isrc:code`
TIMECODE = re.compile(r"^(\d\d:\d\d:\d\d[:;.]\d{2,3})$")


class Description(NamedTuple):
    codec: str
    tags: Tags
    timecode: str | None = None
    frame_rate: float | None = None

    def audio_info(
        self, seconds: float, rate: int, channels: int, size: int, sha256: str, skipped: list[Skipped]
    ) -> AudioInfo:
        """Add what only reading the whole stream can tell. `size` is the bytes of its packets."""
        return AudioInfo(
            duration=round(seconds, 3),
            sample_rate=rate,
            channels=channels,
            bit_rate=round(8 * size / seconds),
            sha256=sha256,
            skipped=skipped,
            **self._asdict(),
        )


def describe(part: Part, container: InputContainer, stream: av.AudioStream) -> Description:
    codec = stream.codec_context.codec.canonical_name
    return Description(codec, read_tags(part, container, stream), *video_clock(container))


def container_block(container: InputContainer, stream: av.AudioStream) -> Block:
    """As FFmpeg reads them, which covers Matroska and the text chunks of WAV and AIFF. Stray bytes are escaped."""
    # Ogg keeps its tags on the stream. Elsewhere a stream's title names the track ("Stereo"), not the work.
    metadata = stream.metadata if container.format.name == "ogg" else container.metadata
    return {key: [text] for key, text in metadata.items() if texts_of(text)}


def read_tags(part: Part, container: InputContainer, stream: av.AudioStream) -> Tags:
    rest = {
        key: [text_of(text.encode(errors="surrogateescape"))]
        for key, (text,) in container_block(container, stream).items()
    }
    fields = fields_of(*tag_blocks(part, container.format.name, rest).values())
    texts = {
        name: clean_tag(SEPARATOR.join(dict.fromkeys(next(filter(None, map(fields.get, sources)), []))))
        for name, sources in SOURCES.items()
    }
    codes = (re.sub(r"[ -]", "", text).upper() for text in _values(fields, ["isrc", "xid"]))
    spotify_id = _first(SPOTIFY_ID, _values(fields, ["spotifytrackid", "spotifyid"]))
    link = _first(SPOTIFY_LINK, _values(fields, fields))
    return Tags(**texts, isrc=_first(ISRC, codes), spotify_id=spotify_id or link)


def video_clock(container: InputContainer) -> tuple[str | None, float | None]:
    """The timecode of the first frame, and the frame rate."""
    if not (videos := video_streams(container)):
        return None, None
    holders = (videos[0].metadata, container.metadata, *(stream.metadata for stream in container.streams.data))
    texts = (text for metadata in holders for key, text in metadata.items() if key.lower() == "timecode")
    rate = videos[0].guessed_rate or videos[0].average_rate
    return _first(TIMECODE, texts), float(rate) if rate else None


def _values(fields: Block, names: Iterable[str]) -> list[str]:
    return [text.strip() for name in names for text in fields.get(name, [])]


def _first(pattern: re.Pattern[str], texts: Iterable[str]) -> str | None:
    return next((found[1] for text in texts if (found := pattern.search(text))), None)
