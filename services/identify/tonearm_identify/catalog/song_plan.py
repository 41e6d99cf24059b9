"""Which song each row of an import means, and which enrolled songs gain its film."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Literal

from tonearm_identify.catalog.attribution import OF_THE_WORK, is_credited, sure_films
from tonearm_identify.catalog.entries import Entry, Link, Naming
from tonearm_identify.catalog.film_plan import FilmEntry
from tonearm_identify.catalog.sheet import Film, Row
from tonearm_shared import names
from tonearm_shared.contract.catalog import RowNote
from tonearm_shared.tables.cells import clean_text, quote
from tonearm_shared.workers import checkpoint

Links = dict[int, Link]


class SongPlan:
    """Changes `entries`, and adds to them and to `notes`."""

    def __init__(self, entries: list[Entry], notes: list[RowNote]) -> None:
        self._entries, self._notes = entries, notes
        self._called: dict[tuple[str, str], list[Entry]] = defaultdict(list)
        self._enrolled: dict[str, list[Entry]] = defaultdict(list)
        self._listed: dict[tuple[str, str], Links] = defaultdict(dict)  # all the films that the rows give for a name
        for entry in entries:
            for spelling in {naming.spelling for naming in entry.namings}:
                self._called[spelling].append(entry)
            for work in {names.work_key(naming.title) for naming in entry.namings if entry.has_audio}:
                self._enrolled[work].append(entry)

    def place(self, rows: Sequence[Row], films: Mapping[Film, FilmEntry]) -> None:
        groups: dict[tuple[Naming, int | None, str | None], list[Row]] = defaultdict(list)
        for row in rows:
            if row.song:
                groups[row.song, row.namesake, row.details.get("isrc")].append(row)

        @cache
        def link_to(film: Film, model_labelled: bool) -> tuple[int, Link]:
            return films[film].id, Link(films[film].film.title, model_labelled, by_name=True)

        linked: list[Links] = [{} for _ in groups]
        for (naming, _, _), group, links in zip(groups, groups.values(), linked, strict=True):
            for row in group:
                if row.film:
                    movie_id, link = link_to(row.film, row.model_labelled)
                    links[movie_id] = min(link, links[movie_id]) if movie_id in links else link
            if self._enrolled:
                self._listed[naming.spelling] |= links
        for ((naming, namesake, isrc), group), links in zip(groups.items(), linked, strict=True):
            checkpoint()
            called = self._called[naming.spelling]
            if called or namesake or any(row.details for row in group[1:]) or self._enrolled_as(naming):
                song = self._numbered(naming, namesake, links) if namesake else None
                self._place(naming, isrc, group, links, [song] if song else called)
            else:  # most rows: a new song, with nothing to decide
                self._entries.append(song := Entry(*naming, details=dict(group[0].details), links=links))
                called.append(song)

    def _enrolled_as(self, naming: Naming) -> Sequence[Entry]:
        return self._enrolled.get(names.work_key(naming.title), ()) if self._enrolled else ()

    def _numbered(self, naming: Naming, number: int, links: Links) -> Entry | None:
        """None if the numbers are another catalog's, which say nothing of the one recording here."""
        written = _written(self._called[naming.spelling], naming)
        if len(written) == 1 and written[0].has_audio:
            return None
        song = written[number - 1] if number <= len(written) else self._add(naming)
        for movie_id, link in links.items():
            song.link(movie_id, link)
        return song

    def _place(self, naming: Naming, isrc: str | None, rows: list[Row], links: Links, called: list[Entry]) -> None:
        fitting = [s for s in called if s.has_isrc(isrc)] or [s for s in called if s.has_isrc(isrc) is None]
        fitting = _written(fitting, naming) or fitting
        # What a song of these names already has is not passed on again: its user may have unlinked an edition.
        new = {movie_id: link for movie_id, link in links.items() if not any(_has(s, movie_id, link) for s in fitting)}
        takers = self._link_enrolled(naming, isrc, links, new)
        if fitting and not new:
            homes = [song for song in fitting if song.links.keys() >= links.keys()] or fitting
        else:
            homes = [song for song in fitting if song in takers or not song.has_audio][:1]
            homes = homes or [self._credit(takers, naming, isrc) or self._add(naming, rows[0])]
        if len(homes) > 1:
            if any(row.details.items() - song.details.items() for row in rows for song in homes):
                self._note(rows[0], "ambiguous", f"Several songs are {_name(naming)}, so none took the row's details.")
            return
        (song,), before = homes, dict(homes[0].details)
        for movie_id, link in new.items():
            song.link(movie_id, link)
        if not _written([song], naming):
            self._note(rows[0], "merged", f"{_name(naming)} was taken for {_name(Naming(song.title, song.credits))}.")
        for row in rows:
            song.fill(row.details)
            for name, value in sorted(row.details.items() - song.details.items()):
                kept = quote(song.details[name])
                self._note(row, "ignored", f"{quote(song.title)} keeps the {name} {kept}, not {quote(value)}.")
        for taker in takers:
            taker.fill({name: song.details[name] for name in OF_THE_WORK if name in song.details.keys() - before})

    def _link_enrolled(self, naming: Naming, isrc: str | None, links: Links, new: Links) -> list[Entry]:
        """Link the enrolled songs that the credits name. Returns those of which all the rows surely speak."""
        takers = []
        for song in self._enrolled_as(naming):
            if not any(is_credited(naming, own) for own in song.namings):
                continue
            namesakes = [s for s in self._called[Naming(song.title, song.artist).spelling] if s.has_audio]
            is_unclear = len(namesakes) > 1 and not song.has_isrc(isrc)
            films = song.links | self._listed[naming.spelling]
            sure = set(films) if song.has_isrc(isrc) else sure_films(song, films, has_namesake=is_unclear)
            sure |= song.links.keys()
            for movie_id in sure & new.keys():
                song.link(movie_id, new[movie_id])
            if sure >= links.keys() and (links or not is_unclear):
                takers.append(song)
        return takers

    def _credit(self, takers: Sequence[Entry], naming: Naming, isrc: str | None) -> Entry | None:
        """The enrolled song of this very title takes the row's whole credit, unless it has another row's."""
        for song in takers:
            if Naming(song.title, song.credits).spelling == Naming(naming.title, song.artist).spelling and (
                song.has_isrc(isrc) is not False
            ):
                song.performer, song.credits = song.artist, naming.artist
                self._called[naming.spelling].append(song)
                return song
        return None

    def _add(self, naming: Naming, row: Row | None = None) -> Entry:
        called = self._called[naming.spelling]
        if row and any(song.has_audio and song.has_isrc(row.details.get("isrc")) is None for song in called):
            detail = f"{_name(naming)} may mean another recording than the enrolled, so a film is only possible there."
            self._note(row, "ambiguous", detail)
        self._entries.append(song := Entry(*naming))
        called.append(song)
        return song

    def _note(self, row: Row, kind: Literal["merged", "ignored", "ambiguous"], detail: str) -> None:
        self._notes.append(RowNote(row=row.number, kind=kind, detail=detail))


def _written(songs: Sequence[Entry], naming: Naming) -> list[Entry]:
    """Those whose export has these very names."""
    return [song for song in songs if (clean_text(song.title), clean_text(song.credits)) == naming]


def _has(song: Entry, movie_id: int, link: Link) -> bool:
    return movie_id in song.links and song.links[movie_id].model_labelled <= link.model_labelled


def _name(naming: Naming) -> str:
    return f"{quote(naming.title)} by {quote(naming.artist)}" if naming.artist else quote(naming.title)
