"""The job tables, as the migrations leave them."""

import sqlalchemy as sa

METADATA = sa.MetaData()
NAME = "name"

jobs = sa.Table(
    "jobs",
    METADATA,
    sa.Column("id", sa.Uuid, primary_key=True),
    sa.Column("caller", sa.Text),
    sa.Column("idempotency_key", sa.Text),
    sa.Column("digest", sa.Text),  # of a request with a key, to tell a repeat from a reused key
    sa.Column("kind", sa.Text),
    sa.Column("fields", sa.JSON),  # the form's, and the upload's file name under NAME
    sa.Column("request_id", sa.Text),
    sa.Column("status", sa.Text),
    sa.Column("progress", sa.Float),
    sa.Column("attempts", sa.Integer),  # pgqueuer's own count leaves out workers that died
    sa.Column("result", sa.JSON(none_as_null=True)),
    sa.Column("error", sa.JSON(none_as_null=True)),
    sa.Column("created", sa.DateTime(timezone=True)),
    sa.Column("finished", sa.DateTime(timezone=True)),
)

job_audio = sa.Table(
    "job_audio",
    METADATA,
    sa.Column("job_id", sa.ForeignKey("jobs.id"), primary_key=True),
    sa.Column("part", sa.Integer, primary_key=True),
    sa.Column("data", sa.LargeBinary),
)
