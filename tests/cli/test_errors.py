"""A mistake is one line that says what to do."""

import socket
import subprocess
import sys

import pytest

from tonearm.runtime.parts import missing

HEAVY = ("av", "fastapi", "sqlalchemy", "scipy", "onnxruntime", "lightgbm", "xgboost", "pyarrow")


def loaded_by(program):
    script = f"import sys\ntry:\n    {program}\nfinally:\n    print(*sys.modules)"
    return set(
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    )


def test_help_imports_nothing_slow():
    modules = loaded_by("from tonearm.main import main; sys.argv[1:] = ['analyze', '--help']; main()")
    assert "tonearm.commands.analyze" in modules
    assert not modules & {*HEAVY, "httpx", "numpy"}


def test_the_client_needs_none_of_the_services_libraries():
    modules = loaded_by("from tonearm import Client")
    assert "tonearm.client.api" in modules
    assert not modules & set(HEAVY)


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("analyze typo.mp3", "There is no file or folder typo.mp3"),
        ("analyze . --include tempo", "come with segments"),
        ("analyze . -o out.xlsx", "End it in one of .csv"),
        ("analyze . -o missing/out.csv", "Make it first"),
        ("analyze . -o album", "is a folder"),
        ("analyze . --json -o out.csv", "end the name in .json"),
        ("analyze . --dry-run", "go with --write-tags"),
        ("analyze . --write-tags --include hits", "must name one of them"),
        ("analyze . --format lab", "Give --output a folder"),
        ("analyze ode.mp3 --format lab --include genre", "made from `segments`"),
        ("analyze ode.mp3 --format lab -o ode.mp3", "would be lost"),
        ("analyze ode.mp3 --format lab -o album/king.mp3", "End it in .lab"),
        ("identify album", "Name one file"),
        ("scan typo.mkv", "does not exist"),
        ("hits table.csv -o table.csv", "would be lost"),
        ("catalog add", "--samples"),
        ("catalog add . --title One", "Give it one file"),
        ("catalog import wikidata", "Add --contact"),
    ],
)
def test_a_mistake_is_refused_before_anything_starts(command, music, monkeypatch, arguments, advice):
    monkeypatch.chdir(music)
    (music / "table.csv").write_text("title,artist_name\n")
    result = command(*arguments.split())
    assert (result.status, result.out, result.err.count("\n")) == (1, "", 1)
    assert advice in result.err
    assert not (music.parent / "home").exists()


def test_one_bad_file_is_one_line(tonearm, tmp_path):
    (song := tmp_path / "song.mp3").touch()
    result = tonearm("analyze", song)
    assert (result.status, result.out, result.err.count("\n")) == (1, "", 1)
    assert "is empty" in result.err


def test_a_server_that_is_down_ends_the_run_and_keeps_the_old_output(command, music, tmp_path):
    (output := tmp_path / "out.csv").write_text("old")
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        result = command(
            "analyze", music, "-o", output, "--url", f"http://me:secret@127.0.0.1:{unused.getsockname()[1]}"
        )
    assert (result.status, result.err.count("\n"), output.read_text()) == (1, 1, "old")
    assert "cannot be reached" in result.err
    assert "secret" not in result.err


def test_a_missing_key_says_where_to_put_it(command, own_server):
    assert "Set TONEARM_API_KEY" in command("catalog", "search", "--url", own_server.url).err


@pytest.mark.parametrize(
    ("module", "extra"), [("onnxmltools", "fit"), ("safetensors.numpy", "train"), ("scipy", "genre")]
)
def test_a_missing_library_names_the_extra_that_holds_it(module, extra):
    assert f"pip install '.[{extra}]'" in str(missing(ModuleNotFoundError(name=module), "genre"))
