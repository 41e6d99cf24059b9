"""One file's analysis in words."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from tonearm.client import Analysis
from tonearm.commands.output.rows import damage
from tonearm.commands.output.songs import film_line, match_line
from tonearm.commands.output.terminal import chance, clock
from tonearm.library.cue import Track
from tonearm.library.files import path_text
from tonearm_shared.contract.common import Reason
from tonearm_shared.contract.genre import FEATURES, FeaturesResult, GenreResult
from tonearm_shared.contract.hits import RankedTrack
from tonearm_shared.contract.identify import Identification
from tonearm_shared.contract.liveness import LivenessResult
from tonearm_shared.contract.segments import SegmentsResult

LABEL_WIDTH = 10
CLASSES_SHOWN = 3
FEATURES_PER_LINE = 3
REASONS: dict[Reason | None, str] = {
    "silent": "none: the recording is silent",
    "too_short": "none: the recording is too short",
    "not_music": "none: this does not sound like music",
    "no_beat": "none: there is no steady beat",
    "uncertain": "uncertain",
    "no_metadata": "none: it needs title and artist tags",
    "out_of_market": "none: no chart knows this artist",
    None: "uncertain",
}

Lines = Iterator[tuple[str, str]]


def summary(path: Path, analysis: Analysis, track: Track | None = None) -> Iterator[str]:
    audio = analysis.audio
    name = " – ".join(filter(None, (audio.tags.title, audio.tags.artist))) or path_text(path.name)
    yield f"{track.number}. {name}, from {clock(track.start)}" if track else name
    previous = None
    for label, text in _lines(analysis):
        yield f"  {'' if label == previous else label:{LABEL_WIDTH}}{text}"
        previous = label


def _lines(analysis: Analysis) -> Lines:
    audio = analysis.audio
    channels = {1: "mono", 2: "stereo"}.get(audio.channels, f"{audio.channels} channels")
    yield "Audio", f"{clock(audio.duration)}, {audio.codec}, {audio.sample_rate / 1000:g} kHz, {channels}"
    if gaps := damage(analysis):
        yield "Damage", gaps
    if analysis.genre:
        yield "Genre", _genre(analysis.genre)
        if subgenre := analysis.genre.subgenre:
            yield "Subgenre", subgenre + _sure(analysis.genre.subgenres[subgenre])
        if analysis.genre.style:
            yield "Style", analysis.genre.style
    if analysis.features:
        yield from _features(analysis.features)
    if analysis.segments:
        yield from _segments(analysis.segments)
    if analysis.liveness:
        yield from _liveness(analysis.liveness)
    if analysis.identify:
        yield from _song(analysis.identify)
    if analysis.hits:
        yield "Rank", _rank(analysis.hits.tracks[0])


def _sure(confidence: float | None) -> str:
    return "" if confidence is None else f" ({chance(confidence)} sure)"


def _genre(answer: GenreResult) -> str:
    if answer.genre:
        return answer.genre + _sure(answer.probabilities[answer.genre])
    if answer.reason != "uncertain":
        return REASONS[answer.reason]
    return _uncertain(answer.probabilities.items())


def _uncertain(probabilities: Iterable[tuple[str, float]]) -> str:
    likeliest = sorted(probabilities, key=lambda item: -item[1])[:CLASSES_SHOWN]
    return "uncertain: " + ", ".join(f"{name} {share:.0%}" for name, share in likeliest)


def _features(answer: FeaturesResult) -> Lines:
    if answer.mood:
        yield "Mood", answer.mood + _sure(answer.moods[answer.mood])
    else:
        yield "Mood", _uncertain(answer.moods.items()) if answer.moods else REASONS[answer.reason]
    values = [f"{name} {value:.2f}" for name in FEATURES if (value := getattr(answer, name)) is not None]
    for start in range(0, len(values), FEATURES_PER_LINE):
        yield "Features", ", ".join(values[start : start + FEATURES_PER_LINE])


def _segments(answer: SegmentsResult) -> Lines:
    if answer.tempo:
        bars = f", {answer.beats_per_bar} beats to the bar" if answer.beats_per_bar else ""
        yield "Tempo", f"{answer.tempo:.1f} BPM{_sure(answer.tempo_confidence)}{bars}"
    else:
        yield "Tempo", REASONS[answer.reason]
    if answer.key:
        yield "Key", f"{answer.key}, Camelot {answer.camelot}{_sure(answer.key_confidence)}"
    else:
        yield "Key", REASONS[None if answer.reason == "no_beat" else answer.reason]
    if answer.loudness is not None:
        yield "Loudness", f"{answer.loudness:.1f} LUFS"
    for section in answer.sections:
        yield "Sections", f"{clock(section.start)}  {section.label}  {section.function or ''}".rstrip()


def _liveness(answer: LivenessResult) -> Lines:
    verdict = REASONS[answer.reason] if answer.live is None else "yes" if answer.live else "no"
    odds = "" if answer.probability is None else f" ({chance(answer.probability)} likely to be live)"
    yield "Live", verdict + odds + (", which its title contradicts" if answer.outlier else "")
    if answer.live is None and answer.explanation:
        yield "Live", answer.explanation
    if answer.crowd:
        yield "Crowd", ", ".join(f"{clock(span.start)} to {clock(span.end)}" for span in answer.crowd)


def _song(answer: Identification) -> Lines:
    if not answer.matches:
        yield "Song", REASONS[answer.reason] if answer.reason else "no enrolled song matches"
        return
    yield "Song", match_line(answer.matches[0])
    for film in answer.matches[0].movies:
        yield "Films", film_line(film)


def _rank(track: RankedTrack) -> str:
    if track.rank is not None:
        return f"{track.rank:.1f} on {track.chart}, where 1 is best (80% between {track.low:.1f} and {track.high:.1f})"
    return REASONS[track.reason] if track.probability is None else f"{chance(track.probability)} likely to be a hit"
