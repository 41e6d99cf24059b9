"""Jobs, their audio, and pgqueuer's queue."""

from alembic import op
from pgqueuer import AsyncpgDriver, Queries
from sqlalchemy.util import await_only

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.execute("""
        CREATE TABLE jobs (
            id uuid PRIMARY KEY,
            caller text NOT NULL,
            idempotency_key text,
            digest text NOT NULL,
            kind text NOT NULL,
            fields json NOT NULL,
            request_id text NOT NULL,
            status text NOT NULL DEFAULT 'queued',
            progress double precision NOT NULL DEFAULT 0,
            attempts integer NOT NULL DEFAULT 0,
            result json,
            error json,
            created timestamptz NOT NULL DEFAULT now(),
            finished timestamptz,
            UNIQUE (caller, idempotency_key)
        )""")
    op.execute("CREATE INDEX jobs_finished ON jobs (finished)")
    op.execute("""
        CREATE TABLE job_audio (
            job_id uuid NOT NULL REFERENCES jobs ON DELETE CASCADE,
            part integer NOT NULL,
            data bytea NOT NULL,
            PRIMARY KEY (job_id, part)
        )""")
    op.execute("ALTER TABLE job_audio ALTER data SET STORAGE EXTERNAL")  # media does not compress
    await_only(Queries(AsyncpgDriver(op.get_bind().connection.driver_connection)).install())
