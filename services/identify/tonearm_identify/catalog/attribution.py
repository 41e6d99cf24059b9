"""Which of the films listed under a title and artist are facts about one recording. The rest stay possible."""

import re
from collections.abc import Mapping, Sequence

from tonearm_identify.catalog.credits import credits_name
from tonearm_identify.catalog.entries import Entry, Link, Naming
from tonearm_shared import names

# Keys of titles that say where in a film the music plays. A composer has one of each in every score.
CUE_TITLE = re.compile(
    r"(?:the)?(?:(?:main|opening|end|ending|closing|love|title)?(?:titles?|credits|theme)(?:song|music|track)?"
    r"|opening|ending|overture|prologue|prelude|epilogue|finale|intro|introduction|outro|interlude|suite)"
)
ALBUM_NOTE = re.compile(r"[(\[].*|(?:[:\u2013]| -)? (?:the )?(?:original|music from|ost|soundtrack)\b.*", re.IGNORECASE)
FROM_FILM = re.compile(r"(?:[(\[]|[-\u2013] )from (?:the (?:film|movie|motion picture) )?(.*)", re.IGNORECASE)
OF_THE_WORK = ("composer", "publisher")  # the details that every edition shares


def is_credited(row: Naming, song: Naming) -> bool:
    """Whether a row is about an edition of the song's title, and its credits name the song's artist."""
    same_work = any(names.spelling(form(row.title)) == names.spelling(form(song.title)) for form in (str, names.work))
    return same_work and credits_name(row.artist, song.artist)


def named_films(song: Entry, films: Mapping[int, Link]) -> set[int]:
    """Those that the song's album names, or a note in its title such as `(From "Jaws")`."""
    texts = [song.details.get("album", ""), *FROM_FILM.findall(song.title)]
    keys = {names.key(form) for text in texts for form in (text, ALBUM_NOTE.sub("", text))}
    return {movie_id for movie_id, link in films.items() if names.key(link.film) in keys}


def sure_films(song: Entry, films: Mapping[int, Link], *, has_namesake: bool) -> set[int]:
    """All of them, unless the names may as well mean another recording."""
    if not has_namesake and not CUE_TITLE.fullmatch(names.work_key(song.title)):
        return set(films)
    is_plain = len(films) == 1 and not has_namesake and "album" not in song.details and not FROM_FILM.search(song.title)
    return set(films) if is_plain else named_films(song, films)


def withdraw(song: Entry, movie_ids: set[int], others: list[Entry]) -> None:
    """Make films merely possible, by moving them to a song of the same names with no audio, which joins `others`."""
    if not movie_ids:
        return
    naming = Naming(song.title, song.credits)
    holder = next((other for other in others if not other.has_audio and other.is_called(naming)), None)
    if holder is None:
        others.append(holder := Entry(*naming))
    for movie_id in movie_ids:
        holder.link(movie_id, song.links.pop(movie_id)._replace(by_name=True))


def find_films(song: Entry, naming: Naming, others: list[Entry]) -> Entry | None:
    """Give a song with audio what imports have said of `naming`. Returns the song without audio that it is, if any."""
    namesakes = [other for other in others if other.has_audio and other.is_called(naming)]
    for other in namesakes:
        # Its films came by names that now mean two recordings. An only film stays, unless the newcomer names it.
        by_name = {movie_id: link for movie_id, link in other.links.items() if link.by_name}
        doubtful = set(by_name) if len(other.links) > 1 else named_films(song, by_name)
        withdraw(other, doubtful - named_films(other, by_name), others)

    rows = [o for o in others if not o.has_audio and any(is_credited(each, naming) for each in o.namings)]
    if same_isrc := [row for row in rows if row.has_isrc(song.details.get("isrc"))]:
        rows, sure = same_isrc, {movie_id for row in same_isrc for movie_id in row.links}
    else:
        sure = sure_films(song, song.links | _films(rows), has_namesake=bool(namesakes))
    own = [row for row in rows if sure >= row.links.keys() and (row.links or same_isrc or not namesakes)]
    for row in rows:
        for movie_id in sure & row.links.keys():
            song.link(movie_id, row.links[movie_id])
    for row in own:
        song.fill({name: row.details[name] for name in OF_THE_WORK if name in row.details})
    titled = [row for row in own if names.spelling(row.title) == names.spelling(naming.title)]
    fitting = [row for row in titled if row.has_isrc(song.details.get("isrc")) is not False]
    return max(fitting, key=lambda row: row.is_called(naming), default=None)


def _films(rows: Sequence[Entry]) -> dict[int, Link]:
    return {movie_id: link for row in rows for movie_id, link in row.links.items()}
