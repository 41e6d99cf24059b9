from dataclasses import asdict

import sqlalchemy as sa

from tests.identify.sounds import copy_of, cut, recording, tune, upload
from tonearm_identify.api import SERVICE
from tonearm_identify.catalog.store import MIGRATIONS
from tonearm_identify.catalog.tables import recordings
from tonearm_identify.features import fingerprint
from tonearm_shared.database import Database
from tonearm_shared.database.migrate import upgrade
from tonearm_shared.settings import Settings

# As the first release stored them.
FIRST_CATALOG = (
    """INSERT INTO songs (title, credits, performer, title_key, credits_key, work_key, words) VALUES
        ('Main Title', 'Ann Lee, Bo Kim', 'Ann Lee', 'maintitle', 'annleebokim', 'maintitle', 'main title ann lee'),
        ('春天的小河', 'Mưa', NULL, '春天的小河', 'mua', '春天的小河', '春天的小河 mua')""",
    """INSERT INTO movies (title, year, director, title_key, words) VALUES
        ('Quay', 2000, 'Cy Dee', 'quay', 'quay cy dee cydee'), ('千与千寻', NULL, NULL, '千与千寻', '千与千寻')""",
    "INSERT INTO songs_to_movies VALUES (1, 1, false), (1, 2, true), (2, 2, false)",
    "UPDATE catalog_state SET starter_offered = true",
)


async def test_the_first_releases_catalog_opens_whole_and_what_it_merged_can_be_split(serving, database_url):
    database = Database(Settings(database_url=database_url, migrate=False), "identify", MIGRATIONS)
    async with database.begin() as connection:
        await connection.run_sync(upgrade, "identify", MIGRATIONS, "0001")
        for statement in FIRST_CATALOG:
            await connection.execute(sa.text(statement))
        for sound in (tune(1), tune(2), copy_of(tune(1))):
            await connection.execute(recordings.insert().values(song_id=1, **asdict(fingerprint(recording(sound)))))
    await database.close()

    async with serving(SERVICE, database_url=database_url) as client:
        song = (await client.get("/v1/songs/1")).json()
        assert (song["artist"], song["credits"], len(song["recordings"])) == ("Ann Lee", "Ann Lee, Bo Kim", 3)
        assert [(film["title"], film["model_labelled"]) for film in song["movies"]] == [
            ("Quay", False),
            ("千与千寻", True),
        ]
        for route, word in (("songs", "小河"), ("songs", "mua"), ("movies", "千寻")):
            assert [item["id"] for item in (await client.get(f"/v1/{route}?q={word}")).json()["items"]] == [2]

        parts = (await client.post("/v1/songs/1/split", json={})).json()["items"]
        assert [[each["id"] for each in part["recordings"]] for part in parts] == [[1, 3], [2]]
        assert [(len(part["movies"]), len(part["possible_movies"])) for part in parts] == [(0, 2), (0, 2)]
        (match,) = (await upload(client, "/v1/identify", cut(tune(2), 3, 6))).json()["matches"]
        assert match["song"]["id"] == parts[1]["id"]
