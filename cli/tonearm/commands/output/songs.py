"""Songs and their films in words."""

from collections.abc import Iterable, Sequence

from tonearm.commands.output.tables import write_json
from tonearm.commands.output.terminal import chance, clock, counted, note, say
from tonearm_shared.contract.catalog import Alias, Appearance, Imported, Movie, Song, SongRef
from tonearm_shared.contract.identify import Found

SHOWN_NOTES = 20


def song_name(song: SongRef | Alias) -> str:
    return f"{song.title} – {song.artist}" if song.artist else song.title


def match_line(match: Found) -> str:
    speed = f", at {match.speed:.0%} speed" if match.speed and round(match.speed, 2) != 1 else ""
    pitch = f", {match.pitch:+.1f} semitones" if match.pitch and round(match.pitch, 1) else ""
    partly = "Only a passage of " if match.partial else ""
    offset = match.offset or 0
    place = f"starts {clock(-offset)} into the clip" if offset <= -1 else f"from {clock(max(offset, 0))}"
    return f"{partly}{song_name(match.song)} ({chance(match.confidence)} sure, {place}{speed}{pitch})"


def film_name(film: Movie) -> str:
    return f"{film.title} ({film.year})" if film.year else film.title


def film_names(films: Iterable[Movie]) -> str:
    return "; ".join(map(film_name, films))


def film_line(film: Appearance) -> str:
    director = f", directed by {film.director}" if film.director else ""
    return film_name(film) + director + (" [from the model-labelled starter list]" if film.model_labelled else "")


def show_songs(songs: Sequence[Song], as_json: bool) -> None:
    """With the ids that `catalog split` takes."""
    if as_json:
        write_json(None, [song.model_dump(mode="json") for song in songs])
        return
    for song in songs:
        details = song.model_dump(include={"composer", "publisher", "album", "isrc"}, exclude_none=True)
        lines = [f"{name}: {value}" for name, value in details.items()]
        lines += (f"also called {song_name(alias)}" for alias in song.aliases)
        lines += (f"recording {recording.id}: {clock(recording.duration)}" for recording in song.recordings)
        lines += (f"film {film.id}: {film_line(film)}" for film in song.movies)
        lines += (f"possibly film {film.id}: {film_line(film)}" for film in song.possible_movies)
        say(f"Song {song.id}: {song_name(song)}")
        for line in lines:
            say(f"  {line}")


def show_import(report: Imported, as_json: bool) -> None:
    if as_json:
        write_json(None, report.model_dump(mode="json"))
        return
    confirmed = f" Confirmed {counted(report.links_confirmed, 'link')} of the starter list."
    say(
        f"Read {counted(report.rows, 'row')}. Added {counted(report.songs_added, 'song')}, "
        f"{counted(report.movies_added, 'film')} and {counted(report.links_added, 'link')}, "
        f"and filled in {counted(report.movies_updated, 'film')} and {counted(report.songs_updated, 'song')}."
        + (confirmed if report.links_confirmed else "")
    )
    for each in report.notes[:SHOWN_NOTES]:
        note(f"Row {each.row}: {each.detail}")
    if len(report.notes) > SHOWN_NOTES:
        counts = f"{report.merged:,} merged, {report.ignored:,} ignored and {report.ambiguous:,} ambiguous"
        note(f"These are the first {SHOWN_NOTES} of {counts}. --json lists more.")
    if report.ignored_columns:
        note(f"These columns were not read: {', '.join(report.ignored_columns)}.")
