"""The built wheel, outside the checkout, at both ends of the ranges that pyproject.toml declares."""

import os
import re
import sys

import pytest

from deploy.processes import ROOT
from tests.deploy.commands import TIMEOUTS, output
from tests.processes import Server, eventually
from tonearm_shared.contract.registry import ANALYSES
from tonearm_shared.samples import SAMPLES

UV = (sys.executable, "-m", "uv")
ODE = SAMPLES["ode-to-joy"].path


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    output(*UV, "build", "--wheel", "--out-dir", folder := tmp_path_factory.mktemp("dist"), ROOT, **TIMEOUTS)
    return next(folder.glob("*.whl"))


@pytest.mark.parametrize(("version", "resolution"), [("3.13", "highest"), ("3.11", "lowest-direct")])
def test_every_service_answers(wheel, version, resolution, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    output(*UV, "venv", "--python", os.environ.get(f"PYTHON_{version.replace('.', '_')}", version), tmp_path / "venv")
    python = tmp_path / "venv/bin/python"
    install = (*UV, "pip", "install", "--python", python)
    output(*install, "--resolution", resolution, "--requirement", "pyproject.toml", "--extra", "all", **TIMEOUTS)
    output(*install, "--no-deps", wheel)

    with Server(tonearm=[python, "-I", "-m", "tonearm"]) as server:
        song = server.upload("/v1/songs", ODE).raise_for_status().json()
        answer = server.upload("/v1/analyze", ODE).raise_for_status().json()
        assert answer["errors"] == {}, server.log()
        assert all(answer[name] for name in ANALYSES)
        assert (round(answer["segments"]["tempo"]), answer["segments"]["key"]) == (120, "D major")
        assert answer["identify"]["matches"][0]["song"]["id"] == song["id"]

        track = server.upload("/v1/tracks", ODE).raise_for_status().json()
        assert [item["id"] for item in server.client.get("/v1/tracks?min_tempo=119").json()["items"]] == [track["id"]]
        table = {"content": "title,artist_name\nOne,Drake\n", "headers": {"content-type": "text/csv"}}
        assert server.client.post("/v1/hits/rank", **table).json()["tracks"][0]["chart"] == "hot100"
        job = server.upload("/v1/jobs", ODE, kind="scan").headers["location"]
        assert len(eventually(lambda: server.client.get(job).json()["result"])["cues"]) == 1
        assert "/v1/songs" in server.client.get("/openapi.json").json()["paths"]
        printed = output(python, "-I", "-m", "tonearm", "analyze", ODE, TONEARM_HOME=str(server.home))
        assert re.search(r"120.*BPM", printed)
