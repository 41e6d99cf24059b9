"""Writing genre, BPM and key into a file's tags, on a copy that replaces it only if the sound is the same."""

import hashlib
import os
import shutil
import stat
from contextlib import suppress
from pathlib import Path

import av
import mediafile
import mutagen
from mutagen.apev2 import APEv2
from mutagen.id3 import ID3

from tonearm.client import Analysis
from tonearm.library.files import stamp
from tonearm.library.replacing import replacing
from tonearm_shared.audio.container import DEMUXERS, KEEP_TAG_BYTES

FIELDS = {"genre": "genres", "bpm": "bpm", "key": "initial_key"}  # mediafile's names
GENRE_SPELLINGS = {"hiphop": "Hip-Hop"}
VORBIS_COMMENTS = ("flac", "ogg", "opus")
CONVERT = "Convert it to ID3v2.3 or 2.4 in a tag editor."

Values = dict[str, str | int]


class TagError(Exception):
    """The file was left as it was."""


def measured_tags(analysis: Analysis) -> Values:
    """Only what the analysis is sure of, spelt as players and DJ programs expect."""
    values: Values = {}
    if analysis.genre and (genre := analysis.genre.genre):
        values["genre"] = GENRE_SPELLINGS.get(genre, genre.title() if genre.islower() else genre)
    if analysis.segments and analysis.segments.tempo:
        values["bpm"] = round(analysis.segments.tempo)
    if analysis.segments and analysis.segments.key:
        values["key"] = analysis.segments.key.replace(" major", "").replace(" minor", "m")  # as ID3's TKEY has it
    return values


def write_tags(
    path: Path, values: Values, *, tagged_genre: str | None = None, overwrite: bool = False, dry_run: bool = False
) -> Values:
    """Return the values that were written. `tagged_genre` is what the decoder read, as from a WAV's INFO chunk."""
    try:
        before = stamp(path)
        media = mediafile.MediaFile(path)
        present = {"genre": "; ".join(media.genres or []).strip() or tagged_genre, "bpm": media.bpm}
        present["key"] = (media.initial_key or "").strip() or _vorbis_key(media)
        changes = {
            name: value for name, value in values.items() if value != present[name] and (overwrite or not present[name])
        }
        if changes and not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
            raise TagError("The file is read-only.")
        if changes:
            _check_others_survive(path, media)
        if changes and not dry_run:
            _rewrite(path, changes, before)
    except (OSError, mediafile.UnreadableFileError, mutagen.MutagenError, av.FFmpegError) as error:
        raise TagError(_cause(error)) from error
    return changes


def _vorbis_key(media: mediafile.MediaFile) -> str:
    """Some DJ programs write `KEY` where mediafile reads `INITIALKEY`."""
    return "".join(media.mgfile.get("key", [])) if media.type in VORBIS_COMMENTS else ""


def _check_others_survive(path: Path, media: mediafile.MediaFile) -> None:
    """Older kinds of MP3 tag would lose fields to a new ID3v2 tag, or be hidden or garbled by it."""
    tags = media.mgfile.tags
    if not isinstance(tags, ID3):
        return
    if tags.version[:2] == (2, 2):
        raise TagError(f"Its ID3v2.2 tag would lose fields. {CONVERT}")
    if tags.version[0] == 1 and not tags.pprint().isascii():
        raise TagError(f"Its ID3v1 tag does not say how its letters are encoded. {CONVERT}")
    with suppress(mutagen.MutagenError):
        if "title" in APEv2(path) and (tags.version[0] == 1 or not media.title):
            raise TagError(f"Its APEv2 tag would be hidden. {CONVERT}")


def _rewrite(path: Path, changes: Values, before: str) -> None:
    with replacing(path) as draft:
        shutil.copyfile(path, draft)
        container, sound = _sound(draft)
        media = mediafile.MediaFile(draft)
        if (media.type == "mp3") != (container == "mp3"):  # mutagen trusts the name, and finds MP3 frames in anything
            raise TagError("The file's name does not fit its format.")
        options = {}
        if isinstance(tags := media.mgfile.tags, ID3) and tags.version[:2] == (2, 3):
            # Many players read no later version, and converting either way drops frames.
            media.mgfile.load(draft, translate=False, v2_version=3)
            options = {"v2_version": 3, "v23_sep": None}
        media.update({FIELDS[name]: [value] if name == "genre" else value for name, value in changes.items()})
        media.save(**options)
        if _sound(draft) != (container, sound):
            raise TagError("Tags would change the sound, as the file is cut short or its header is wrong.")
        if stamp(path) != before:
            raise TagError("Another program changed the file meanwhile.")


def _sound(path: Path) -> tuple[str, str]:
    """The container's name and a digest of its encoded audio, as a player with no repairs would read them."""
    digest = hashlib.sha256()
    options = {"format_whitelist": DEMUXERS, "protocol_whitelist": "none"}
    with path.open("rb") as file, av.open(file, "r", container_options=options, **KEEP_TAG_BYTES) as container:
        for packet in container.demux(container.streams.audio):
            digest.update(bytes(packet))
        return container.format.name, digest.hexdigest()


def _cause(error: BaseException | None) -> str:
    """The libraries wrap the system's errors, such as a full disk, and their own mean little to a user."""
    while error:
        if isinstance(error, OSError) and error.strerror:
            return f"{error.strerror}."
        error = error.__context__
    return "The file is in a format that takes no tags here, or is misnamed or damaged."
