from tests.processes import run
from tests.sql import count
from tonearm_shared.samples import SAMPLES


async def test_evaluate_finds_each_kind_of_copy_and_leaves_the_database_as_it_was(database_url, tmp_path):
    rows = "".join(f"{each.path},samples,{name},test,{name},40\n" for name, each in SAMPLES.items())
    (tmp_path / "files.csv").write_text("file,collection,group,split,title,seconds\n" + rows)
    done = run("evaluate", "library", "--corpus", tmp_path, "--copied", 3, database_url=database_url)
    assert done.stdout.replace(" ", "").count("|1|1|") == 3, done.stdout + done.stderr
    assert "Other pairs among 4 songs: 0" in done.stdout
    assert await count(database_url, "pg_tables WHERE tablename = 'tracks'") == 0
