"""Tags go into a copy, which replaces the file only if its sound and its other tags are the same."""

import hashlib
import os
import re
import stat
import struct
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

import av
import mutagen

from tonearm.library.files import ESCAPED_BYTE, stamp
from tonearm.library.replacing import replacing
from tonearm.library.tagging.editors import EDITORS, Editor, TagError, has_id3v22
from tonearm_shared.audio.container import audio_streams, open_media, video_streams
from tonearm_shared.audio.parts import Part, split
from tonearm_shared.audio.tag_blocks import CONTAINER, SYNONYMS, Block, field_name, fields_of, tag_blocks
from tonearm_shared.audio.tags import container_block
from tonearm_shared.problems import Problem

UNSET_BPM = re.compile(r"\s*0+([.,]0*)?\s*")  # as iTunes writes it
# A broadcast WAV's production data, which stays in its own chunk and is no tag.
NOT_TAGS = ("timereference", "codinghistory", "umid", "creationtime", "originatorreference")
CUT_SHORT = "Tags would change the sound, as the file is cut short or its header is wrong."


@dataclass(frozen=True)
class Reading:
    """A file's tags, as its readers see them."""

    container: str
    blocks: dict[str, Block]

    @classmethod
    def of(cls, file: IO[bytes]) -> "Reading":
        part = split(file)[0]
        with open_media(part) as media:
            name = media.format.name
            return cls(name, tag_blocks(part, name, container_block(media, audio_streams(media)[0])))

    def value(self, name: str) -> list[str]:
        """Under any spelling, in any of the file's tags."""
        fields = fields_of(*self.blocks.values())
        if name != "bpm":
            return fields.get(name, [])
        # Some programs keep the BPM in TEMPO, where others keep words such as "Fast".
        others = [text for text in fields.get("tempo", []) + fields.get("fbpm", []) if re.search(r"\d", text)]
        own = [text for block in self.blocks.values() for text in fields_of(block).get(name, [])]
        return list(dict.fromkeys(text for text in own + others if not UNSET_BPM.fullmatch(text)))


def write_tags(
    path: Path, values: Mapping[str, str], *, overwrite: bool = False, dry_run: bool = False
) -> dict[str, str]:
    """`values` are by field name. Return those that were written."""
    try:
        stamped = stamp(path)
        with path.open("rb") as source:
            before = Reading.of(source)
            changes = {
                name: text
                for name, text in values.items()
                if (present := before.value(name)) != [text] and (overwrite or not present)
            }
            if not changes:
                return {}
            editor = _editor(path, source, before)
            own = before.blocks.get(editor.block, {})
            fields = {} if own else _hidden_fields(editor, before)
            fields |= {key: [text] for name, text in changes.items() for key in editor.keys_for(name, own)}
            if dry_run:
                return changes
            with replacing(path) as draft:
                editor.save(source, draft, before.container, fields)
                draft.flush()
                if _sound(draft) != _sound(source):
                    raise TagError(CUT_SHORT)
                _check_tags(before, Reading.of(draft), editor, changes)
                if stamp(path) != stamped:
                    raise TagError("Another program changed the file meanwhile.")
    except struct.error as error:  # a WAV from a pipe claims the greatest length there is
        raise TagError(CUT_SHORT) from error
    except (OSError, ValueError, Problem, mutagen.MutagenError, av.FFmpegError) as error:
        raise TagError(_cause(error)) from error
    return changes


def _editor(path: Path, source: IO[bytes], reading: Reading) -> Editor:
    if not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
        on_disk = os.statvfs(path).f_flag & os.ST_RDONLY
        raise TagError("The file is on a read-only disk." if on_disk else "The file is read-only.")
    if reading.container not in EDITORS or Part.whole(source).peek(0, 4) == b"RF64":
        raise TagError("The file is in a format that takes no tags here.")
    if reading.container == "wav" and split(source) != [Part.whole(source)]:  # a new chunk would land in the audio
        raise TagError(CUT_SHORT)
    editor = EDITORS[reading.container]
    if editor.is_id3 and has_id3v22(source, reading.container):
        raise TagError("Its ID3v2.2 tag would lose fields. Convert it to ID3v2.3 or 2.4 in a tag editor.")
    return editor


def _hidden_fields(editor: Editor, reading: Reading) -> Block:
    """Programs that find a format's main tag read no other, so a new one has to carry what the others hold."""
    if not editor.is_id3:
        if hidden := [kind for kind, block in reading.blocks.items() if block and kind != CONTAINER]:
            raise TagError(f"Its {hidden[0]} tag would be hidden. Convert it in a tag editor.")
        return {}
    # FFmpeg's view of an MP3 only repeats its tags.
    others = {kind: block for kind, block in reading.blocks.items() if kind != CONTAINER or editor.block != "ID3v2"}
    fields: Block = {}
    for kind, block in reversed(others.items()):
        text = "".join(text for texts in block.values() for text in texts)
        if not text.isascii() if kind == "ID3v1" else ESCAPED_BYTE.search(text):
            name = "ID3v1" if kind == "ID3v1" else "old"
            raise TagError(f"Its {name} tag does not say how its letters are encoded. Convert it in a tag editor.")
        for key, texts in block.items():
            if (name := field_name(key)) not in NOT_TAGS:
                fields[editor.keys_for(name)[0] if name in SYNONYMS.values() else editor.prefix + key] = texts
    return fields


def _check_tags(before: Reading, after: Reading, editor: Editor, changes: Mapping[str, str]) -> None:
    written = fields_of(after.blocks.get(editor.block, {}))
    if any(set(written.get(name, [])) != {text} for name, text in changes.items()):
        raise TagError("The file's tags are damaged, or of a kind that cannot be changed here.")
    for kind, block in before.blocks.items():
        if kind == CONTAINER and editor.is_id3 and not before.blocks.get(editor.block):
            continue  # FFmpeg now reads the new tag in place of the old one
        kept = fields_of(after.blocks.get(kind, {}))
        for name, texts in fields_of(block).items():
            if name not in changes and kept.get(name) != texts:
                raise TagError(f"Its {name} tag would change. Save the file in a tag editor first.")


def _sound(file: IO[bytes]) -> str:
    """A digest of the encoded audio and video, as a player with no repairs would read them."""
    digest = hashlib.sha256()
    whole = replace(Part.whole(file), format=split(file)[0].format)
    with open_media(whole) as container, suppress(av.InvalidDataError):  # a player stops there too
        for packet in container.demux([*container.streams.audio, *video_streams(container)]):
            digest.update(bytes(packet))
    return digest.hexdigest()


def _cause(error: BaseException | None) -> str:
    """The libraries wrap the system's errors, such as a full disk, and their own mean little to a user."""
    while error:
        if isinstance(error, OSError) and error.strerror and not isinstance(error, av.FFmpegError):
            return f"{error.strerror}."
        error = error.__context__
    return "The file or its tags are damaged."
