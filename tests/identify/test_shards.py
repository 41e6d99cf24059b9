"""Three real processes on one database, against one that holds the whole index."""

import socket
from contextlib import ExitStack

import numpy as np
import pytest

from tests.identify.sounds import RATE, cut, tune, upload, wav
from tests.processes import Server
from tonearm_identify.api import SERVICE
from tonearm_identify.index.shards import Peers
from tonearm_identify.training.degradations import pink_noise, stretch_and_shift
from tonearm_shared.problems import InvalidInput
from tonearm_shared.settings import Settings
from tonearm_shared.training.augment import mix

SONGS = 6


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


def post(server, route, samples, **fields):
    headers = {"authorization": "Bearer token"}
    return server.client.post(route, files={"audio": ("clip.wav", wav(samples))}, data=fields, headers=headers)


async def test_three_shards_answer_as_one_and_never_say_no_match_for_one_that_is_away(serving, database_url):
    ports = free_ports(3)
    urls = ",".join(f"http://127.0.0.1:{port}" for port in ports)
    settings = {"database_url": database_url, "shards": 3, "shard_url": urls, "service_token": "token", "threads": 1}
    with ExitStack() as stack:
        starting = [
            Server("identify", "--port", port, shard=f"identify-{n}", **settings) for n, port in enumerate(ports)
        ]
        shards = [stack.enter_context(server) for server in starting]
        ids = [post(shards[0], "/v1/songs", tune(seed), title=f"Tune {seed}").json()["id"] for seed in range(SONGS)]
        assert [post(shard, "/v1/songs", tune(0) / 3, title="Tune 0").json()["id"] for shard in shards] == ids[:1] * 3

        noisy = mix(cut(tune(1), 4, 5), pink_noise(5 * RATE, np.random.default_rng(0)), -6)
        film = np.concatenate([cut(tune(seed), 2, 12) for seed in (3, 9, 4, 5)])
        queries = [
            ("/v1/identify", "matches", noisy, ids[1:2]),
            ("/v1/identify", "matches", stretch_and_shift(cut(tune(2), 3, 10), 1.05, 1), ids[2:3]),
            ("/v1/identify", "matches", cut(tune(9), 0, 10), []),
            ("/v1/identify/scan", "cues", film, ids[3:]),
        ]
        async with serving(SERVICE, database_url=database_url) as whole:
            for number, (route, key, samples, expected) in enumerate(queries):
                answer = post(shards[number % 3], route, samples).json()
                assert [each["song"]["id"] for each in answer[key]] == expected
                assert answer == (await upload(whole, route, samples)).json()

        shards[2].stop()
        replies = [post(shards[0], "/v1/identify", cut(tune(seed), 2, 5)) for seed in (3, 4, 5)]
        assert sorted(reply.status_code for reply in replies) == [200, 200, 503]
        for route in ("/v1/identify", "/v1/identify/scan", "/v1/songs"):
            assert "shard 2 of 3 is away" in post(shards[1], route, tune(9), title="New").json()["detail"]
        assert shards[0].client.get("/readyz").status_code == 200


async def test_a_shard_does_not_answer_for_a_part_that_it_does_not_hold(serving, database_url):
    async with serving(
        SERVICE, database_url=database_url, shards=2, shard=1, shard_url="http://localhost/{shard}"
    ) as client:
        replies = [await client.post(f"/shards/{part}/peaks/0") for part in ("1/2", "0/2", "1/3")]
    assert [reply.status_code for reply in replies] == [200, 404, 404]


@pytest.mark.parametrize(
    ("settings", "named"),
    [({"shards": 2}, "TONEARM_SHARD_URL"), ({"shards": 2, "shard": "identify-2"}, "must be under")],
)
def test_settings_that_would_leave_songs_unsearched_are_refused(settings, named):
    with pytest.raises(InvalidInput, match=named):
        Peers(Settings(**settings))
