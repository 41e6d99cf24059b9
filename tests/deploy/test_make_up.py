"""`make up` in a second clone and with a lost password. A script stands in for Docker, before a real PostgreSQL."""

import os
import shutil
import subprocess

import asyncpg
import pytest

from deploy.compose_file import ROOT, generate_secrets

# As in PostgreSQL's image, the way in by name asks for a password, and the container's own socket does not.
DOCKER = """#!/bin/sh
echo "$*" >> calls
case "$*" in
    "ps "*"project=tonearm "*) echo "$OWNER" ;;
    "volume ls "*"project=tonearm") echo "$VOLUMES" ;;
    "compose exec -T postgres "*)
        set -a; . ./.env
        exec sh -c "$(echo "$7" | sed 's/--host postgres/--dbname by_name/')" ;;
esac
"""
CHANGING = ("compose up", "compose down", "compose rm", "compose exec")
START = "compose up --detach --wait --remove-orphans"


@pytest.fixture(scope="module")
async def database(postgres):
    connection = await asyncpg.connect(postgres.url)
    for statement in ("ROLE tonearm LOGIN", "DATABASE tonearm", "DATABASE by_name"):
        await connection.execute(f"CREATE {statement}")
    rules = postgres.data / "pg_hba.conf"
    rules.write_text(f"local by_name tonearm scram-sha-256\n{rules.read_text()}")
    await connection.execute("SELECT pg_reload_conf()")
    yield connection
    await connection.close()


@pytest.fixture
async def make(database, postgres, tmp_path):
    """Runs a target in a new clone, and gives its result and the calls that would change a stack."""
    await database.execute("ALTER ROLE tonearm PASSWORD 'first'")
    shutil.copytree(ROOT / "deploy", tmp_path / "deploy")
    for name in ("Makefile", "docker-compose.yml"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "docker").write_text(DOCKER)
    (tmp_path / "docker").chmod(0o755)

    def run(target, **engine):
        (tmp_path / "calls").write_text("")
        variables = {
            "PATH": f"{tmp_path}:{postgres.programs.bin_folder()}:{os.defpath}",
            "PGHOST": str(postgres.sockets),
        }
        result = subprocess.run(["make", target], cwd=tmp_path, env=variables | engine, capture_output=True, text=True)
        return result, [call for call in (tmp_path / "calls").read_text().splitlines() if call.startswith(CHANGING)]

    return run


@pytest.mark.parametrize("target", ["up", "down", "reset-password"])
def test_a_second_clone_leaves_the_first_ones_stack_alone(make, target):
    result, changes = make(target, OWNER=str(ROOT), VOLUMES="tonearm_postgres")
    assert (result.returncode, changes) == (2, [])
    assert f"runs from {ROOT}" in result.stderr


def test_a_second_clone_with_a_name_of_its_own_starts(make, tmp_path):
    (tmp_path / ".env").write_text("COMPOSE_PROJECT_NAME='tonearm-2'\nPOSTGRES_PASSWORD=first\n")
    result, changes = make("up", OWNER=str(ROOT), VOLUMES="tonearm_postgres")
    assert (result.stderr, START in changes) == ("", True)


def test_a_clone_that_was_moved_finds_its_stack(make, tmp_path):
    (tmp_path / ".env").write_text("POSTGRES_PASSWORD=first\n")
    result, changes = make("up", OWNER=str(tmp_path / "gone"), VOLUMES="tonearm_postgres")
    assert (result.stderr, START in changes) == ("", True)


def test_a_lost_env_file_changes_nothing_until_the_password_is_reset(make, tmp_path):
    result, changes = make("up", VOLUMES="tonearm_models\ntonearm_postgres")
    assert "make reset-password" in result.stderr
    assert (changes, (tmp_path / ".env").exists()) == ([], False)
    assert make("reset-password", VOLUMES="tonearm_postgres")[0].returncode == 0
    result, changes = make("up", OWNER=str(tmp_path), VOLUMES="tonearm_postgres")
    assert (result.stderr, START in changes) == ("", True)


def test_a_wrong_password_is_named_and_starts_no_server(make, tmp_path):
    generate_secrets(tmp_path)
    result, changes = make("up", VOLUMES="tonearm_postgres")
    assert "refuses the password in .env" in result.stderr
    assert (START in changes, changes[-1]) == (False, "compose rm --stop --force postgres")


def test_a_setting_that_has_no_effect_is_named(make, tmp_path):
    lines = ["POSTGRES_PASSWORD=first", "TONEARM_MAX_SECONDS=9", "TONEARM_MAX_SECS=9", "TONEARM_MIGRATE=true"]
    (tmp_path / ".env").write_text("\n".join(lines))
    assert make("up")[0].stderr == "Warning: TONEARM_MAX_SECS in .env has no effect under compose.\n"
    (tmp_path / "deploy/settings.env").write_text("TONEARM_MAX_SECONDS=9\n")
    assert "Move its lines to .env" in make("up")[0].stderr
