import httpx
import pytest
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse

from tonearm_shared.contract.common import ModelRef
from tonearm_shared.problems import Problem
from tonearm_shared.runtime import Runtime
from tonearm_shared.settings import Settings
from tonearm_shared.tables import Column
from tonearm_shared.tables.http import DateOrderQuery, receive_table, table_body, table_responses
from tonearm_shared.tables.replies import table_reply

COLUMNS = (Column("title", required=True), Column("day", "date"))
MODEL = {"name": "echo", "version": "1"}
CSV = {"content-type": "text/csv"}


@pytest.fixture(scope="module")
async def echo(tmp_path_factory):
    app = FastAPI()
    app.add_exception_handler(Problem, lambda _, problem: JSONResponse(problem.body().model_dump(), problem.status))

    @app.post("/", openapi_extra=table_body(COLUMNS, [{"title": "A, B"}]), responses=table_responses())
    async def reply(request: Request, date_order: DateOrderQuery = None):
        table = await receive_table(request, COLUMNS, date_order=date_order)
        return await table_reply(request, ["title"], ([row] for row in table.rows()), ModelRef(**MODEL))

    with Runtime(Settings(home=tmp_path_factory.mktemp("home"))) as app.state.runtime:
        async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://localhost") as client:
            yield client


async def test_both_documented_examples_give_the_same_rows(echo):
    content = (await echo.get("/openapi.json")).json()["paths"]["/"]["post"]["requestBody"]["content"]
    expected = {"tracks": [{"title": "A, B", "day": None}], "model": MODEL}
    assert (await echo.post("/", json=content["application/json"]["example"])).json() == expected
    assert (await echo.post("/", content=content["text/csv"]["example"], headers=CSV)).json() == expected


async def test_the_content_type_alone_says_whether_a_body_is_json(echo):
    form = {"content-type": "application/x-www-form-urlencoded"}
    reply = await echo.post("/", content="[Title]\nA\nB\n", headers=form)
    assert [track["title"] for track in reply.json()["tracks"]] == ["A", "B"]
    refusal = await echo.post("/", content='{"tracks": [{"title": "A"}]}', headers=form)
    assert "Content-Type: application/json" in refusal.json()["detail"]


async def test_the_content_type_names_the_charset(echo):
    body, headers = "title\nКино\n".encode("cp1251"), {"content-type": 'text/csv; Charset="windows-1251"'}
    assert (await echo.post("/", content=body, headers=headers)).json()["tracks"][0]["title"] == "Кино"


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
