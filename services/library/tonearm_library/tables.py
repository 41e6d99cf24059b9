"""The library's tables as they stand after the last migration."""

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import ARRAY, BIT, JSONB, REAL, TSVECTOR

from tonearm_library.vectors import migrated, restoring
from tonearm_shared.contract.tracks import NUMBERS

# `migrated` and `restoring` are the hooks that `tonearm migrate` and `tonearm restore` look for in this module.
__all__ = ["METADATA", "answers", "migrated", "paths", "restoring", "tracks"]

METADATA = sa.MetaData()
NAMES = ("title", "artist", "album", "isrc", "spotify_id")
LABELS = ("genre", "subgenre", "style", "key", "camelot", "mood")

# What is filtered and sorted on, in rows narrow enough to scan. Their indexes are in the migration.
tracks = sa.Table(
    "tracks",
    METADATA,
    sa.Column("id", sa.BigInteger, sa.Identity(), primary_key=True),
    sa.Column("sha256", sa.Text, nullable=False, unique=True),
    sa.Column("added", sa.DateTime(timezone=True), nullable=False, server_default=sa.func.now()),
    sa.Column("recording", sa.Text, nullable=False),
    sa.Column("quality", sa.Double, nullable=False),
    sa.Column("path_count", sa.Integer, nullable=False),
    sa.Column("missing", sa.Boolean, nullable=False),
    sa.Column("codec", sa.Text, nullable=False),
    sa.Column("sample_rate", sa.Integer, nullable=False),
    *(sa.Column(name, sa.Text) for name in (*NAMES, *LABELS, "title_key", "artist_key", "album_key")),
    *(sa.Column(name, sa.Double) for name in NUMBERS),
    sa.Column("liveness", sa.Double),  # as /spotify/v1 gives it
    sa.Column("live", sa.Boolean),
    sa.Column("search", TSVECTOR, nullable=False),
    sa.Column("sounding_seconds", sa.Double),
    sa.Column("sketch", BIT(256)),
    # Not pgvector's own type, so that the tables, and a backup of them, need no extension.
    sa.Column("embedding", ARRAY(REAL)),
    sa.Column("embedding_model", sa.Text),
)

answers = sa.Table(
    "track_answers",
    METADATA,
    sa.Column("track_id", sa.ForeignKey(tracks.c.id, ondelete="CASCADE"), primary_key=True),
    sa.Column("models", JSONB, nullable=False),
    sa.Column("analysis", sa.LargeBinary, nullable=False),
    sa.Column("events", sa.LargeBinary),
    sa.Column("signature", sa.LargeBinary),
)

paths = sa.Table(
    "track_paths",
    METADATA,
    sa.Column("path", sa.Text, primary_key=True),
    sa.Column("track_id", sa.ForeignKey(tracks.c.id, ondelete="CASCADE"), nullable=False, index=True),
)
