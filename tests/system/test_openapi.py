import subprocess
import sys

import schemathesis

from tests.media import encode, music
from tonearm.runtime.parts import part
from tonearm_shared.contract.registry import ANALYSES, ANSWERS, SERVICES
from tonearm_shared.runtime import Runtime
from tonearm_shared.service import create_app
from tonearm_shared.settings import Settings

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


def test_one_document_describes_every_services_routes_and_schemas_unchanged(server):
    document = server.client.get("/openapi.json").json()
    with Runtime(Settings()) as runtime:
        for name in SERVICES:
            own = create_app(part(name, "api").SERVICE, runtime).openapi()
            assert set(own["paths"]) <= set(document["paths"])
            for title, schema in own["components"]["schemas"].items():
                assert document["components"]["schemas"][title].get("properties") == schema.get("properties"), title
    operations = [operation for item in document["paths"].values() for operation in item.values()]
    assert [operation["operationId"] for operation in operations if not operation.get("description")] == []
    assert document["components"]["securitySchemes"]["key"]["scheme"] == "bearer"


def test_real_answers_match_the_document(server):
    schema = schemathesis.openapi.from_dict(server.client.get("/openapi.json").json())
    for route in ("/v1/analyze", "/v1/identify/scan", *(ANSWERS[name].route for name in ANALYSES)):
        reply = server.client.post(route, files={"audio": encode(music())}).raise_for_status()
        reply.request.read()
        schema[route]["POST"].validate_response(reply)


def test_generated_requests_give_no_500_and_no_mismatch(start_server, tmp_path):
    server = start_server()
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json", "--checks", CHECKS]
    options = ["--seed", "0", "--max-examples", "15", "--phases", "examples,coverage,fuzzing", "--no-color"]
    done = subprocess.run(command + options, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-8000:]
