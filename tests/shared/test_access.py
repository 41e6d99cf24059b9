import pytest


def bearer(key):
    return {"authorization": f"Bearer {key}"}


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"host": "127.0.0.1:8000", "origin": "http://127.0.0.1:8000"}, 200),
        ({"host": "[::1]:8000"}, 200),
        ({"host": "music.lan"}, 200),
        ({"host": "rebound.example"}, 403),
        ({"host": "localhost.rebound.example"}, 403),
        ({"origin": "https://other.example"}, 403),
        ({"origin": "http://localhost:3000"}, 403),
        ({"origin": "null"}, 403),
    ],
)
async def test_with_no_keys_another_sites_page_can_neither_read_nor_change(toy, serving, headers, status):
    async with serving(toy.service, allowed_hosts="music.lan") as client:
        for method in ("GET", "POST"):
            reply = await client.request(method, "/v1/songs", headers=headers)
            assert reply.status_code == status
            assert "access-control-allow-origin" not in reply.headers


@pytest.mark.parametrize(
    ("method", "path", "key", "status"),
    [
        ("GET", "/v1/songs", None, 401),
        ("GET", "/v1/songs", "write", 401),
        ("GET", "/metrics", None, 401),
        ("GET", "/getmovies/", None, 401),
        ("GET", "/v1/songs", "reader", 200),
        ("POST", "/v1/quick", "reader", 200),
        ("POST", "/v1/songs", "reader", 403),
        ("POST", "/v1/songs", "writer", 200),
        ("POST", "/v1/songs", "other", 200),
        *(("GET", path, None, 200) for path in ("/healthz", "/readyz", "/docs", "/openapi.json")),
    ],
)
async def test_what_each_key_may_do(toy, serving, method, path, key, status):
    async with serving(toy.service, api_keys="writer, other", read_keys="reader") as client:
        assert (await client.request(method, path, headers=bearer(key) if key else {})).status_code == status


async def test_a_setting_opens_just_the_identisound_routes(toy, serving):
    async with serving(toy.service, api_keys="k", open_identisound=True) as client:
        assert [(await client.get(path)).status_code for path in ("/getmovies/", "/v1/songs")] == [200, 401]


async def test_each_key_has_its_own_rate_limit(toy, serving):
    async with serving(toy.service, api_keys="a,b", rate_limit=1) as client:
        replies = [await client.get("/v1/songs", headers=bearer(key)) for key in "aab"]
    assert [reply.status_code for reply in replies] == [200, 429, 200]
    assert 0 < int(replies[1].headers["retry-after"]) <= 60


async def test_a_service_behind_the_gateway_accepts_only_its_token(toy, serving):
    async with serving(toy.service, api_keys="user", service_token="gateway", open_identisound=True) as client:
        statuses = [(await client.get("/getmovies/", headers=bearer(key))).status_code for key in ("user", "gateway")]
    assert statuses == [401, 200]
