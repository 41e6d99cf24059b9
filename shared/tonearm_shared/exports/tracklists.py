"""A scanned mix as a `.cue` file, and as a plain tracklist."""

from pathlib import PureWindowsPath

from tonearm_shared.contract.identify import Cue, CueSheet, Stretch
from tonearm_shared.exports.cue_sheet import in_order

CD_FRAMES_PER_SECOND = 75
FILE_TYPES = {".mp3": "MP3", ".aif": "AIFF", ".aiff": "AIFF"}  # players take WAVE for anything that they can decode
UNKNOWN = "ID"  # what DJs write for a track that nobody has named


def cue_file(sheet: CueSheet, name: str) -> bytes:
    """`name` is the mix's file. Without a byte-order mark, players read the text in the system's code page."""
    file_type = FILE_TYPES.get(PureWindowsPath(name).suffix.lower(), "WAVE")
    lines, frame = ['REM COMMENT "Tonearm"', f"FILE {_quoted(name)} {file_type}"], -1
    for number, music in enumerate(in_order(sheet), 1):
        title, artist = _names(music)
        lines += [f"  TRACK {number:02} AUDIO", f"    TITLE {_quoted(title)}"]
        if artist:
            lines.append(f"    PERFORMER {_quoted(artist)}")
        if isinstance(music, Cue) and music.song.composer:
            lines.append(f"    SONGWRITER {_quoted(music.song.composer)}")
        frame = max(frame + 1, round(music.start * CD_FRAMES_PER_SECOND))
        if number == 1 and frame:  # the format wants its first index at the file's start
            lines.append("    INDEX 00 00:00:00")
        seconds, frames = divmod(frame, CD_FRAMES_PER_SECOND)
        lines.append(f"    INDEX 01 {seconds // 60:02}:{seconds % 60:02}:{frames:02}")
    return "".join(f"{line}\r\n" for line in lines).encode("utf-8-sig")


def tracklist(sheet: CueSheet) -> bytes:
    """Lines such as `1:02:03 Artist - Title`, which video and mix sites turn into links."""
    lines = []
    for music in in_order(sheet):
        minutes, seconds = divmod(int(max(music.start, 0)), 60)
        time = f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"{minutes:02}:{seconds:02}"
        title, artist = _names(music)
        lines.append(f"{time} {_one_line(f'{artist} - {title}' if artist else title)}\n")
    return "".join(lines).encode()


def _names(music: Cue | Stretch) -> tuple[str, str]:
    return (music.song.title, music.song.artist) if isinstance(music, Cue) else (UNKNOWN, UNKNOWN)


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _quoted(text: str) -> str:
    """The format has no escapes, so a quotation mark becomes an apostrophe."""
    return '"' + " ".join(text.splitlines()).replace('"', "'") + '"'
