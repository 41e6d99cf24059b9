"""Alembic's entry point. `tonearm_shared.database.migrate` supplies the connection and the version table."""

from alembic import context

context.configure(**context.config.attributes)
with context.begin_transaction():
    context.run_migrations()
