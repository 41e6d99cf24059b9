"""Tracks by Spotify's ids, and as Spotify's track objects."""

import re
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from tonearm_library.reading import among
from tonearm_library.tables import tracks
from tonearm_shared.contract.tracks import Track
from tonearm_shared.exports.collection import as_posix

OWN_ID = re.compile("[0-9]{1,18}")
ANY_ID = re.compile("[0-9A-Za-z]{1,64}")
WEB_API, WEB_PLAYER = "https://api.spotify.com/v1", "https://open.spotify.com"


async def resolve(connection: AsyncConnection, ids: Sequence[str]) -> dict[str, int]:
    """The track that each known id stands for. Of copies that share a Spotify id, the best."""
    ids = list(filter(ANY_ID.fullmatch, ids))
    own = {each: int(each) for each in ids if OWN_ID.fullmatch(each)}
    is_named = among(tracks.c.spotify_id, ids) | among(tracks.c.id, list(own.values()))
    worst_first = (tracks.c.missing.desc(), tracks.c.quality, tracks.c.id.desc())
    found = await connection.execute(sa.select(*tracks.c["id", "spotify_id"]).where(is_named).order_by(*worst_first))
    known = {name: row.id for row in found for name in (str(row.id), row.spotify_id)}
    return {each: known[each] for each in ids if each in known}


def _unlinked(kind: str, name: str | None) -> dict[str, Any]:
    """An album or artist, for which the library has only a name."""
    return {"id": "", "name": name or "", "type": kind, "uri": "", "href": "", "external_urls": {}}


async def track_objects(connection: AsyncConnection, chosen: Sequence[Track]) -> list[dict[str, Any]]:
    """A track with no Spotify id takes that of another copy, without which an app could not play it."""
    is_copy = among(tracks.c.recording, [track.recording for track in chosen if not track.spotify_id])
    linked = sa.select(*tracks.c["recording", "spotify_id"]).where(is_copy, tracks.c.spotify_id.is_not(None))
    ids = {row.recording: row.spotify_id for row in await connection.execute(linked.order_by(tracks.c.id))}
    return [
        track_object(track.model_copy(update={"spotify_id": track.spotify_id or ids.get(track.recording)}))
        for track in chosen
    ]


def track_object(track: Track) -> dict[str, Any]:
    """What the library cannot know, such as popularity, is 0 or empty."""
    spotify_id = track.spotify_id or str(track.id)
    artists = [_unlinked("artist", name) for name in (track.artist or "").split("; ")]
    release = {"release_date": f"{track.year or 0:04}", "release_date_precision": "year"}
    album = {"album_type": "album", "artists": artists, "images": [], "total_tracks": 0, **release}
    return {
        "id": spotify_id,
        "type": "track",
        "uri": f"spotify:track:{spotify_id}",
        "href": f"{WEB_API}/tracks/{spotify_id}" if track.spotify_id else f"/v1/tracks/{track.id}",
        "external_urls": {"spotify": f"{WEB_PLAYER}/track/{spotify_id}"} if track.spotify_id else {},
        "external_ids": {"isrc": track.isrc} if track.isrc else {},
        "is_local": not track.spotify_id,
        "name": track.title or next((as_posix(path).stem for path in track.paths), ""),
        "artists": artists,
        "album": _unlinked("album", track.album) | album,
        "duration_ms": round(1000 * track.duration),
        "available_markets": [],
        "preview_url": None,
        "explicit": False,
        **dict.fromkeys(("disc_number", "track_number", "popularity"), 0),
    }
