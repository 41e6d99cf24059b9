"""The catalog's tables as they stand after the last migration."""

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import TSVECTOR

METADATA = sa.MetaData()
SEARCH_VECTOR = "array_to_tsvector(string_to_array(words, ' '))"
DETAILS = ("composer", "publisher", "album", "isrc")

# Keys have no accents, and only find the candidates. Writers take turns, and decide which of those are the same.
songs = sa.Table(
    "songs",
    METADATA,
    sa.Column("id", sa.BigInteger, sa.Identity(), primary_key=True),
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("credits", sa.Text, nullable=False),
    # Set when a recording joins a song whose credits say more than its artist's name.
    sa.Column("performer", sa.Text),
    sa.Column("title_key", sa.Text, nullable=False),
    sa.Column("credits_key", sa.Text, nullable=False),
    sa.Column("work_key", sa.Text, nullable=False, index=True),
    sa.Column("words", sa.Text, nullable=False),
    sa.Column("search", TSVECTOR, sa.Computed(SEARCH_VECTOR)),
    *(sa.Column(name, sa.Text) for name in DETAILS),
    sa.Index("songs_names", "title_key", "credits_key"),
    sa.Index("songs_search", "search", postgresql_using="gin"),
)

aliases = sa.Table(
    "song_aliases",
    METADATA,
    sa.Column("id", sa.BigInteger, sa.Identity(), primary_key=True),
    sa.Column("song_id", sa.ForeignKey(songs.c.id, ondelete="CASCADE"), nullable=False, index=True),
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("artist", sa.Text, nullable=False),
    sa.Column("work_key", sa.Text, nullable=False, index=True),
)

movies = sa.Table(
    "movies",
    METADATA,
    sa.Column("id", sa.BigInteger, sa.Identity(), primary_key=True),
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("year", sa.SmallInteger),
    sa.Column("director", sa.Text),
    sa.Column("poster_url", sa.Text),
    sa.Column("title_key", sa.Text, nullable=False),
    sa.Column("words", sa.Text, nullable=False),
    sa.Column("search", TSVECTOR, sa.Computed(SEARCH_VECTOR)),
    sa.Index("movies_names", "title_key", "year"),
    sa.Index("movies_search", "search", postgresql_using="gin"),
)

links = sa.Table(
    "songs_to_movies",
    METADATA,
    sa.Column("song_id", sa.ForeignKey(songs.c.id, ondelete="CASCADE"), primary_key=True),
    sa.Column("movie_id", sa.ForeignKey(movies.c.id, ondelete="CASCADE"), primary_key=True, index=True),
    # True while only the starter list says so.
    sa.Column("model_labelled", sa.Boolean, nullable=False),
    # True if a row's names made the link, and nobody has said that it holds for this very song.
    sa.Column("by_name", sa.Boolean, nullable=False, server_default=sa.false()),
)

recordings = sa.Table(
    "recordings",
    METADATA,
    sa.Column("id", sa.BigInteger, sa.Identity(), primary_key=True),
    sa.Column("song_id", sa.ForeignKey(songs.c.id, ondelete="CASCADE"), nullable=False, index=True),
    sa.Column("duration", sa.Double, nullable=False),
    sa.Column("sha256", sa.Text, index=True),
    sa.Column("format", sa.SmallInteger, nullable=False),
    sa.Column("digest", sa.Text, nullable=False, unique=True),
    sa.Column("peak_count", sa.Integer, nullable=False),
    sa.Column("peaks", sa.LargeBinary, nullable=False),
    sa.Column("chroma", sa.LargeBinary, nullable=False),
)

# One row. Revisions are random, not counted, so that a restored or replaced database can never
# reach a value that a replica has seen with other contents.
state = sa.Table(
    "catalog_state",
    METADATA,
    sa.Column("id", sa.SmallInteger, primary_key=True, autoincrement=False),
    sa.Column("revision", sa.Uuid, nullable=False),
    sa.Column("recordings_revision", sa.Uuid, nullable=False),
    sa.Column("starter_offered", sa.Boolean, nullable=False),
)

ARTIST = sa.func.coalesce(songs.c.performer, songs.c.credits).label("artist")
HAS_AUDIO = sa.exists().where(recordings.c.song_id == songs.c.id)
SONG_FIELDS = (songs.c.id, songs.c.title, ARTIST, *songs.c[DETAILS])
MOVIE_FIELDS = (movies.c.id, movies.c.title, movies.c.year, movies.c.director, movies.c.poster_url)
