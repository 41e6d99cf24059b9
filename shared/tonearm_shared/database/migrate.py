"""Alembic upgrades that any number of replicas may start at once."""

from pathlib import Path

from sqlalchemy import Connection, text

ENVIRONMENT = Path(__file__).with_name("alembic")
LOCK = int.from_bytes(b"tonearm")


def upgrade(
    connection: Connection, owner: str, migrations: Path, revision: str = "head", schema: str | None = None
) -> None:
    """Apply the revisions in `migrations`, inside the caller's transaction. `<owner>_version` records the last.

    `schema` says where that table is. Give it when the search path also shows another table of that name.
    """
    if schema is None and _is_newest(connection, owner, migrations):
        return
    # Most starts have nothing to apply, and these are slow to import.
    from alembic import command
    from alembic.config import Config
    from alembic.runtime.migration import MigrationContext
    from alembic.script import ScriptDirectory

    connection.execute(text("SELECT pg_advisory_xact_lock(:lock)"), {"lock": LOCK})
    options = {"version_table": f"{owner}_version", "version_table_schema": schema}
    config = Config(attributes={"connection": connection, **options})
    config.set_main_option("path_separator", "newline")
    config.set_main_option("script_location", str(ENVIRONMENT).replace("%", "%%"))
    config.set_main_option("version_locations", str(migrations).replace("%", "%%"))
    current = MigrationContext.configure(connection, opts=options).get_current_revision()
    known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
    # During a rolling update an old replica meets the new schema, which only ever adds to the old one.
    if current is None or current in known:
        command.upgrade(config, revision)


def _is_newest(connection: Connection, owner: str, migrations: Path) -> bool:
    """Whether there is nothing to apply, told without Alembic: a revision's file name starts with its number."""
    if not connection.scalar(text("SELECT to_regclass(:table) IS NOT NULL"), {"table": f"{owner}_version"}):
        return False
    newest = max(file.name for file in migrations.glob("[0-9]*.py")).partition("_")[0]
    return bool(connection.scalar(text(f"SELECT version_num FROM {owner}_version")) == newest)
