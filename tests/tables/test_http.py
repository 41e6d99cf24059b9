from typing import Annotated

import httpx
import pytest
from fastapi import Depends, FastAPI, Request
from fastapi.responses import JSONResponse

from tonearm_shared.problems import Problem
from tonearm_shared.runtime import Runtime
from tonearm_shared.settings import Settings
from tonearm_shared.tables import Column, Table
from tonearm_shared.tables.http import table_body, table_of, table_reply, table_responses

COLUMNS = (Column("title", required=True), Column("day", "date"))
CSV = {"content-type": "text/csv"}


@pytest.fixture(scope="module")
async def echo(tmp_path_factory):
    app = FastAPI()
    app.add_exception_handler(Problem, lambda _, problem: JSONResponse(problem.body().model_dump(), problem.status))

    @app.post("/", openapi_extra=table_body(COLUMNS, [{"title": "A, B"}]), responses=table_responses())
    def reply(request: Request, table: Annotated[Table, Depends(table_of(COLUMNS))]):
        return table_reply(request, ["title"], table.rows(), score=float("nan"))

    with Runtime(Settings(home=tmp_path_factory.mktemp("home"), max_table_bytes=100)) as app.state.runtime:
        async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://localhost") as client:
            yield client


async def test_both_documented_examples_give_the_same_rows(echo):
    content = (await echo.get("/openapi.json")).json()["paths"]["/"]["post"]["requestBody"]["content"]
    expected = {"tracks": [{"title": "A, B", "day": None}], "score": None}
    assert (await echo.post("/", json=content["application/json"]["example"])).json() == expected
    assert (await echo.post("/", content=content["text/csv"]["example"], headers=CSV)).json() == expected


@pytest.mark.parametrize("body", ["title\nA\n", '{"tracks": [{"title": "A"}]}'])
async def test_a_body_sent_with_curls_default_type_is_read(echo, body):
    reply = await echo.post("/", content=body, headers={"content-type": "application/x-www-form-urlencoded"})
    assert reply.json()["tracks"][0]["title"] == "A"


@pytest.mark.parametrize(
    ("accept", "is_csv"),
    [("text/csv", True), ("application/json;q=0.9, text/csv", True), ("*/*", False), ("text/csv;q=0", False)],
)
async def test_accept_chooses_the_format(echo, accept, is_csv):
    reply = await echo.post("/", json=[{"title": "=1+1"}], headers={"accept": accept})
    assert (reply.text == "title\r\n'=1+1\r\n") is is_csv


async def test_date_order_is_a_query_parameter(echo):
    body = "title,day\nA,01/02/2024\n"
    assert (await echo.post("/", content=body, headers=CSV)).json()["code"] == "invalid_table"
    assert (
        (await echo.post("/?date_order=dmy", content=body, headers=CSV))
        .json()["tracks"][0]["day"]
        .startswith("2024-02-01")
    )


async def test_a_body_past_the_limit_is_refused_with_or_without_a_length(echo):
    async def chunks():
        for _ in range(20):
            yield b"title\n"

    assert (await echo.post("/", content=b"title\n" * 20, headers=CSV)).status_code == 413
    assert (await echo.post("/", content=chunks(), headers=CSV)).status_code == 413
