import csv
import re
import socket
import subprocess
import sys
from pathlib import Path

from tests.processes import environment, run

ROOT = Path(__file__).parents[2]


def test_the_readmes_commands_work(start_server, tmp_path):
    server = start_server()
    (script,) = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    script = script.replace("http://127.0.0.1:8000", f"--fail --noproxy '*' {server.url}")
    (tmp_path / "shared").symlink_to(ROOT / "shared")
    variables = environment(home=server.home)
    variables["PATH"] = f"{Path(sys.executable).parent}:{variables['PATH']}"
    done = subprocess.run(["sh", "-ec", script], cwd=tmp_path, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "2001: A Space Odyssey" in done.stdout
    rows = csv.DictReader((tmp_path / "library.csv").read_text(encoding="utf-8-sig").splitlines())
    assert [(row["song"] == row["title"], row["error"]) for row in rows] == [(True, "")] * 4


def test_the_demo_names_the_noisy_clips_films_and_leaves_the_users_home_alone(tmp_path):
    with socket.socket() as users_own:  # it refuses every call
        users_own.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{users_own.getsockname()[1]}"
        done = run("demo", home=tmp_path, identify_url=url, shards=2, shard_url=f"{url},{url}")
    assert done.returncode == 0, done.stderr
    assert re.search(r"Mountain King.*from 0:24.*\n.*in M \(1931\), directed by Fritz Lang", done.stdout)
    assert "B minor" in done.stdout
    assert list(tmp_path.iterdir()) == []


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_between_pages_lead_somewhere():
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")):
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name} links to {file}"
            assert not anchor or anchor in anchors(target), f"{page.name} links to {file}#{anchor}"
