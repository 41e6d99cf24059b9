"""From the traces of a scan to one cue for each play, and to the music that is left over."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tonearm_identify.matching.clips import Identified
from tonearm_shared.audio.recording import Recording
from tonearm_shared.music import music_timeline

Span = tuple[float, float]  # seconds

EDIT_GAP_SECONDS = 4.0  # a song that goes on from another place within this time is the same cue
DROWNED_GAP_SECONDS, SAME_PLACE_SECONDS = 30.0, 0.5  # so is one that comes back just where it should be
RESTART_SECONDS, MIN_PLAY_SECONDS = 3.0, 8.0  # a DJ's loop is shorter than a play
COVERED_SHARE = 0.8
MIN_UNIDENTIFIED_SECONDS = 5.0
PASSAGE_SECONDS = 30.0
ADJOINING_SECONDS = 1.0  # less than a window of the music detector, so speech or a pause between them parts two cues


class Play(NamedTuple):
    start: float  # seconds
    end: float
    song: Identified
    weight: float  # of the evidence, summed over its length
    song_seconds: float

    @property
    def seconds(self) -> float:
        return self.end - self.start

    def place(self, time: float) -> float:
        """Where in the song it would be at a time."""
        return self.song.offset + (time - self.start) * self.song.speed

    def overlap(self, other: "Play") -> float:
        return min(self.end, other.end) - max(self.start, other.start)


def one_for_each_play(traced: Iterable[Play]) -> list[Play]:
    """Drop what stronger traces cover, as a song's own trace covers that of a loop it shares, and join the rest."""
    kept: list[Play] = []
    for play in sorted(traced, key=lambda play: -play.weight):
        if sum(max(0, play.overlap(other)) for other in kept) < COVERED_SHARE * play.seconds:
            kept.append(play)
    plays: list[Play] = []
    latest: dict[int, int] = {}
    for play in sorted(kept):
        if (number := latest.get(play.song.song_id)) is not None:
            last = plays[number]
            if _continues(last, play):
                song = last.song._replace(confidence=max(last.song.confidence, play.song.confidence))
                plays[number] = last._replace(end=max(last.end, play.end), song=song)
                continue
            plays[number] = last._replace(end=min(last.end, play.start))
        latest[play.song.song_id] = len(plays)
        plays.append(play)
    return plays


def _continues(last: Play, play: Play) -> bool:
    gap = play.start - last.end
    if abs(play.song.offset - last.place(play.start)) < SAME_PLACE_SECONDS:
        return gap < DROWNED_GAP_SECONDS
    starts_again = play.song.offset < last.song.offset + RESTART_SECONDS and gap > -MIN_PLAY_SECONDS
    return gap < EDIT_GAP_SECONDS and not (starts_again and min(last.seconds, play.seconds) > MIN_PLAY_SECONDS)


def unidentified(recording: Recording, plays: Sequence[Play]) -> list[Span]:
    """The stretches of music between the cues."""
    spans, reached = [], 0.0
    for start, end in [*((play.start, play.end) for play in plays), (recording.duration, recording.duration)]:
        if start - reached >= MIN_UNIDENTIFIED_SECONDS:
            spans += music_timeline(recording, reached, start).spans()
        reached = max(reached, end)
    return [(start, end) for start, end in spans if end - start >= MIN_UNIDENTIFIED_SECONDS]


def mark_partial(play: Play, unknown: Sequence[Span]) -> Play:
    """A short passage of a song that runs on as longer music, which is no enrolled song, may be only a shared loop."""
    adjoining = (end - start for start, end in unknown if max(start - play.end, play.start - end) < ADJOINING_SECONDS)
    is_partial = play.seconds < min(PASSAGE_SECONDS, play.song_seconds / 2, sum(adjoining))
    return play._replace(song=play.song._replace(partial=bool(is_partial)))
