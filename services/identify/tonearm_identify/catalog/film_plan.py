"""Which film each row of an import means. A row joins a film only if it can mean no other."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from tonearm_identify.catalog.credits import may_share_person
from tonearm_identify.catalog.sheet import Film, Row
from tonearm_shared import names
from tonearm_shared.contract.catalog import RowNote
from tonearm_shared.tables.cells import quote
from tonearm_shared.workers import checkpoint


@dataclass(eq=False)
class FilmEntry:
    film: Film
    stored: Film | None = None
    id: int = 0  # until it is saved


def plan_films(rows: Sequence[Row], entries: list[FilmEntry], notes: list[RowNote]) -> dict[Film, FilmEntry]:
    """The entry for each way in which the rows give a film. `entries` gains the new films, and their blanks fill."""
    titled, given = defaultdict(list), defaultdict[str, dict[Film, int]](dict)
    for entry in entries:
        titled[names.spelling(entry.film.title)].append(entry)
    for row in rows:
        if row.film:
            given[names.spelling(row.film.title)].setdefault(row.film, row.number)
    plan = {}
    for title, numbers in given.items():
        # The best described first, so that the order of rows does not matter.
        for film in sorted(numbers, key=lambda film: (not film.year, not film.director)):
            checkpoint()
            found = _candidates(film, titled[title])
            if len(found) == 1 and not _is_contested(found[0].film, film, list(numbers)):
                plan[film] = found[0]
                notes += _join(found[0], film, numbers[film])
                continue
            if found:
                detail = f"{_name(film)} could be one of several films, so it was added as a film of its own."
                notes.append(RowNote(row=numbers[film], kind="ambiguous", detail=detail))
            plan[film] = FilmEntry(film)
            titled[title].append(plan[film])
            entries.append(plan[film])
    return plan


def _may_be(one: Film, other: Film) -> bool:
    same_year = one.year == other.year or not one.year or not other.year
    return same_year and may_share_person(one.director, other.director)


def _candidates(film: Film, titled: Sequence[FilmEntry]) -> list[FilmEntry]:
    same_year = [entry for entry in titled if entry.film.year == film.year]
    exact = [entry for entry in same_year if names.key(entry.film.director or "") == names.key(film.director or "")]
    if exact:
        return [max(exact, key=lambda entry: entry.film == film)]
    possible = [entry for entry in titled if _may_be(entry.film, film)]
    return [entry for entry in possible if film.year and entry.film.year] or possible


def _is_contested(stored: Film, film: Film, given: Sequence[Film]) -> bool:
    """Whether `film` would fill a blank that another row would fill otherwise."""
    fills = (film.year and not stored.year) or (film.director and not stored.director)
    return bool(fills) and any(_may_be(stored, other) and not _may_be(film, other) for other in given)


def _join(entry: FilmEntry, film: Film, number: int) -> list[RowNote]:
    old, notes = entry.film, []
    if (old.title, old.year) != (film.title, film.year):
        notes.append(RowNote(row=number, kind="merged", detail=f"The film {_name(film)} was taken for {_name(old)}."))
    for field, ours, theirs in (("director", old.director, film.director), ("poster", old.poster_url, film.poster_url)):
        if ours and theirs and ours != theirs:
            detail = f"{_name(old)} keeps the {field} {quote(ours)}, not {quote(theirs)}."
            notes.append(RowNote(row=number, kind="ignored", detail=detail))
    entry.film = Film(
        old.title, old.year or film.year, old.director or film.director, old.poster_url or film.poster_url
    )
    return notes


def _name(film: Film) -> str:
    return f"{quote(film.title)} ({film.year})" if film.year else quote(film.title)
