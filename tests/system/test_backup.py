import json
import subprocess
import zipfile
from pathlib import Path

import pytest

from tests.processes import TONEARM, environment, eventually, run
from tonearm_shared.models.cards import Card, read_card, write_model
from tonearm_shared.samples import SAMPLES

CANON, ODE = SAMPLES["canon"].path, SAMPLES["ode-to-joy"].path
# Written by the first release: the canon enrolled with its film, and a finished scan. It must open for good.
FIRST_FORMAT = Path(__file__).with_name("backup-format-1.zip")


def test_a_backup_of_the_first_release_opens_whole(start_server, database_url):
    assert run("restore", FIRST_FORMAT, database_url=database_url).returncode == 0
    identify = start_server("identify", database_url=database_url)
    (match,) = identify.upload("/v1/identify", CANON).json()["matches"]
    assert (match["song"]["title"], [film["title"] for film in match["movies"]]) == ("Canon in D", ["Ordinary People"])
    assert identify.upload("/v1/songs", ODE).json()["id"] > match["song"]["id"]
    job_id = zipfile.Path(FIRST_FORMAT, "jobs.tsv").read_text().split("\t")[0]
    job = (
        start_server("gateway", database_url=database_url, job_expiry_seconds=1e10)
        .client.get(f"/v1/jobs/{job_id}")
        .json()
    )
    assert job["result"]["cues"][0]["song"]["title"] == "Canon in D"


def test_the_embedded_database_moves_to_an_external_one_under_a_running_server(start_server, database_url, tmp_path):
    source = start_server(job_workers=0)
    source.upload("/v1/songs", CANON, title="Tab\there, \\N and Ü").raise_for_status()
    waiting = source.upload("/v1/jobs", CANON, kind="scan").headers["location"]
    assert run("backup", tmp_path / "backup.zip", home=source.home).returncode == 0

    target = start_server(database_url=database_url)
    target.upload("/v1/songs", ODE).raise_for_status()
    assert target.upload("/v1/identify", ODE).json()["matches"]
    assert "--replace" in run("restore", tmp_path / "backup.zip", database_url=database_url).stderr
    assert run("restore", tmp_path / "backup.zip", "--replace", database_url=database_url).returncode == 0
    assert target.client.get("/v1/catalog/export").text == source.client.get("/v1/catalog/export").text
    assert target.upload("/v1/identify", CANON).json() == source.upload("/v1/identify", CANON).json()
    assert target.upload("/v1/identify", ODE).json()["matches"] == []
    assert len(eventually(lambda: target.client.get(waiting).json()["result"])["cues"]) == 1


def test_a_backup_of_the_wrong_database_keeps_the_earlier_file(database_url, tmp_path):
    (tmp_path / "backup.zip").write_bytes(FIRST_FORMAT.read_bytes())
    assert "holds nothing" in run("backup", tmp_path / "backup.zip", database_url=database_url).stderr
    assert (tmp_path / "backup.zip").read_bytes() == FIRST_FORMAT.read_bytes()


@pytest.mark.parametrize(("fault", "message"), [("table", "is damaged"), ("revision", "later release")])
def test_a_backup_that_cannot_be_restored_changes_nothing(database_url, tmp_path, fault, message):
    with zipfile.ZipFile(FIRST_FORMAT) as good, zipfile.ZipFile(tmp_path / "bad.zip", "w") as bad:
        members = {name: good.read(name) for name in good.namelist()}
        if fault == "table":
            members["jobs.tsv"] = b"nonsense\n"
        else:
            manifest = json.loads(members["manifest.json"])
            manifest["owners"]["gateway"]["revision"] = "9999"
            members["manifest.json"] = json.dumps(manifest)
        for name, content in members.items():
            bad.writestr(name, content)
    assert message in run("restore", tmp_path / "bad.zip", database_url=database_url).stderr
    assert run("restore", FIRST_FORMAT, database_url=database_url).returncode == 0  # refused if any song had stayed


def train(home, name, weights):
    card = Card(name=name, method="", data="", licence="", limits="", command="")
    with write_model(home / "models/genre", card) as folder:
        (folder / "weights").write_bytes(weights)


def weights_in(home):
    return {file.parent.name: file.read_bytes() for file in home.glob("models/genre/*/weights")}


def test_one_backup_holds_the_users_models_too(database_url, tmp_path):
    old, new, file = tmp_path / "old", tmp_path / "new", tmp_path / "backup.zip"
    train(old, "mine", b"first")
    train(new, "mine", b"second")
    train(new, "other", b"third")
    assert run("restore", FIRST_FORMAT, database_url=database_url, home=old).returncode == 0
    assert "models: 1" in run("backup", file, database_url=database_url, home=old).stdout

    assert "another model genre/mine" in run("restore", file, database_url=database_url, home=new).stderr
    empty = tmp_path / "empty"
    assert "already has songs" in run("restore", file, database_url=database_url, home=empty).stderr
    assert (weights_in(empty), weights_in(new)) == ({}, {"mine": b"second", "other": b"third"})

    piped = [*TONEARM, "restore", "--replace", "-"]
    subprocess.run(piped, input=file.read_bytes(), env=environment(database_url=database_url, home=new), check=True)
    assert weights_in(new) == {"mine": b"first", "other": b"third"}
    assert read_card(new / "models/genre/mine") == read_card(old / "models/genre/mine")
