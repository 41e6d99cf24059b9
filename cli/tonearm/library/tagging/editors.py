"""Setting fields in each kind of tag, and leaving its other fields as they are."""

import io
import os
import shutil
from collections.abc import Callable, Iterable
from typing import IO, Any, NamedTuple

from mutagen import apev2, id3, mp4

from tonearm_shared.audio.parts import Part, id3v1_bytes
from tonearm_shared.audio.tag_blocks import FILE_TYPES, ID3_FRAMES, OWN, Block, field_name, open_tagged

ID3_PADDING_BYTES = 1024
ITUNES = "----:com.apple.iTunes:"
# Where Picard, beets and TagLib look. The energy level is where Mixed In Key puts it.
VORBIS_KEYS = {"key": "INITIALKEY", "energy": "ENERGYLEVEL"}
ID3_KEYS = ID3_FRAMES | {"energy": "TXXX:EnergyLevel", "releasetype": "TXXX:MusicBrainz Album Type"}
APE_KEYS = VORBIS_KEYS | {"genre": "Genre", "mood": "Mood", "releasetype": "MUSICBRAINZ_ALBUMTYPE"}
MP4_KEYS = {
    **{"genre": "©gen", "bpm": "tmpo", "key": f"{ITUNES}initialkey", "mood": f"{ITUNES}MOOD"},
    **{"energy": f"{ITUNES}energylevel", "releasetype": f"{ITUNES}MusicBrainz Album Type"},
}
ASF_KEYS = {
    **{"genre": "WM/Genre", "bpm": "WM/BeatsPerMinute", "key": "WM/InitialKey", "mood": "WM/Mood"},
    **{"energy": "EnergyLevel", "releasetype": "MusicBrainz/Album Type"},
}
# mutagen keeps the bytes of the frames that it is not told about, where parsing would drop or change some.
UNPARSED = {"translate": False, "load_v1": False}


class TagError(Exception):
    """The file was left as it was."""


Save = Callable[[IO[bytes], IO[bytes], str, Block], None]
"""Write to the empty draft a copy of the source, of this container, with these fields set."""


class Editor(NamedTuple):
    block: str  # the kind of tag that it writes, among `tag_blocks`
    keys: dict[str, str]  # by field name; any other is that name in capitals
    save: Save
    prefix: str = ""  # before those other names

    @property
    def is_id3(self) -> bool:
        return self.keys is ID3_KEYS

    def keys_for(self, name: str, present: Iterable[str] = ()) -> list[str]:
        """A field that is there keeps its spelling."""
        usual = self.keys.get(name, self.prefix + name.upper())
        return [key for key in present if field_name(key) == name] or [usual]


def has_id3v22(source: IO[bytes], container: str) -> bool:
    """A version that mutagen cannot write."""
    whole = Part.whole(source)
    if container == "mp3":
        return whole.peek(0, 4) == b"ID3\2"
    tags = FILE_TYPES[container][0](whole, **UNPARSED).tags
    return tags is not None and tags.version[:2] == (2, 2)


def _frame_types(fields: Block) -> dict[str, Any]:
    return {key[:4]: id3.Frames[key[:4]] for key in fields}


def _set_frames(tags: Any, fields: Block) -> dict[str, Any]:
    """Return the options for saving. ID3v2.3 stays so, as many players read nothing later."""
    for key, texts in fields.items():
        kind, _, description = key.partition(":")
        if kind == "TDRC" and any(str(id3.ID3TimeStamp(text)) != text for text in texts):
            kind, description = "TXXX", "DATE"  # free text, which that frame cannot hold
        encoding = id3.Encoding.LATIN1 if "".join([key, *texts]).isascii() else id3.Encoding.UTF16
        tags.add(id3.Frames[kind](encoding=encoding, desc=description, text=texts))
    return {"v2_version": tags.version[1], "v23_sep": None}


def save_leading_id3(source: IO[bytes], draft: IO[bytes], container: str, fields: Block) -> None:
    try:
        tags = id3.ID3(Part.whole(source), known_frames=_frame_types(fields), **UNPARSED)
    except id3.ID3NoHeaderError:
        tags = id3.ID3()
    source.seek(tags.size)
    # Saved apart from the file, whose ID3v1 tag mutagen would rewrite.
    tags.save(head := io.BytesIO(), v1=0, padding=lambda _: ID3_PADDING_BYTES, **_set_frames(tags, fields))
    draft.write(head.getvalue())
    shutil.copyfileobj(source, draft)


def _copied(source: IO[bytes], draft: IO[bytes]) -> IO[bytes]:
    source.seek(0)
    shutil.copyfileobj(source, draft)
    draft.seek(0)
    return draft


def _save(media: Any, draft: IO[bytes], edit: Callable[[Any], dict[str, Any] | None]) -> None:
    if media is None:
        raise TagError("The file is in a format that takes no tags here.")
    if media.tags is None:
        media.add_tags()
    options = edit(media.tags) or {}
    draft.seek(0)
    media.save(draft, **options)


def save_id3_chunk(source: IO[bytes], draft: IO[bytes], container: str, fields: Block) -> None:
    media = FILE_TYPES[container][0](_copied(source, draft), known_frames=_frame_types(fields), **UNPARSED)
    _save(media, draft, lambda tags: _set_frames(tags, fields))


def save_own(source: IO[bytes], draft: IO[bytes], container: str, fields: Block) -> None:
    def typed(key: str, text: str) -> Any:
        return int(text) if key == "tmpo" else mp4.MP4FreeForm(text.encode()) if key.startswith("----") else text

    values = {key: [typed(key, text) for text in texts] for key, texts in fields.items()}
    _save(open_tagged(_copied(source, draft), container), draft, lambda tags: tags.update(values))


def save_ape(source: IO[bytes], draft: IO[bytes], container: str, fields: Block) -> None:
    whole = Part.whole(source)
    id3v1 = id3v1_bytes(whole)  # which has to stay last, and which mutagen would delete
    _copied(source, draft).truncate(whole.stop - len(id3v1))
    _save(apev2.APEv2File(draft), draft, lambda tags: tags.update(fields))
    draft.seek(0, os.SEEK_END)
    draft.write(id3v1)


EDITORS = {
    "mp3": Editor("ID3v2", ID3_KEYS, save_leading_id3, "TXXX:"),
    **dict.fromkeys(("wav", "aiff", "dsf"), Editor(OWN, ID3_KEYS, save_id3_chunk, "TXXX:")),
    **dict.fromkeys(("flac", "ogg"), Editor(OWN, VORBIS_KEYS, save_own)),
    "mov,mp4,m4a,3gp,3g2,mj2": Editor(OWN, MP4_KEYS, save_own),
    "asf": Editor(OWN, ASF_KEYS, save_own),
    **dict.fromkeys(("wv", "ape", "mpc", "mpc8", "tak"), Editor("APEv2", APE_KEYS, save_ape)),
}
"""By FFmpeg's name for the container, so a file's name does not matter."""
