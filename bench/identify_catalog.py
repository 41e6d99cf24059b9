"""How long a real server takes to import a table of songs in films, to import it again, to search and to export.

python -m bench.identify_catalog DATA/catalog/appearances.csv.gz
"""

import gzip
import statistics
from pathlib import Path

import typer

from bench.harness import served

SEARCHES = ("eye of the tiger", "skyfall", "lata", "dil", "rolling stones")


def main(table: Path) -> None:
    rows = gzip.decompress(table.read_bytes())
    with served() as server:
        client = server.client
        client.get("/v1/catalog").raise_for_status()
        for name in ("import", "the same again"):
            reply = client.post("/v1/catalog/import", content=rows).raise_for_status()
            print(f"{name}: {reply.elapsed.total_seconds():.1f} s, {reply.json()}")
        replies = [client.get("/v1/songs", params={"q": text}).raise_for_status() for text in SEARCHES]
        print(f"search, median: {1000 * statistics.median(r.elapsed.total_seconds() for r in replies):.0f} ms")
        exported = client.get("/v1/catalog/export").raise_for_status()
        print(f"export: {exported.elapsed.total_seconds():.1f} s")
        print(f"the export imported: {client.post('/v1/catalog/import', content=exported.content).json()}")


if __name__ == "__main__":
    typer.run(main)
