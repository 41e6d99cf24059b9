import json
import shutil
import ssl
import subprocess

import httpx
import pytest

from tests.processes import eventually, run
from tonearm_shared.samples import SAMPLES

CANON = SAMPLES["canon"].path


def test_the_network_is_not_served_without_keys_unless_told(tmp_path):
    done = run("serve", "gateway", "--host", "0.0.0.0", "--port", "0", home=tmp_path)
    assert done.returncode == 1
    assert done.stderr.startswith("tonearm: Anyone who reaches 0.0.0.0")


def test_mistakes_are_one_line_that_says_what_to_do(hits, tmp_path):
    taken = run("serve", "hits", "--port", hits.url.rpartition(":")[2], home=tmp_path)
    assert taken.stderr.endswith("Choose another --host or --port.\n")
    setting = run("serve", threads="many", home=tmp_path)
    assert setting.stderr.startswith("tonearm: TONEARM_THREADS:")
    assert [done.stderr.count("\n") for done in (taken, setting)] == [1, 1]


def test_a_request_id_crosses_services_in_json_logs_that_hold_no_secrets(start_server, refusing):
    service = start_server("hits", service_token="token-secret")
    database = refusing.replace("http://", "postgresql://tonearm:password-secret@")
    gateway = start_server(
        "gateway", hits_url=service.url, service_token="token-secret", api_keys="key-secret", database_url=database
    )
    headers = {"authorization": "Bearer key-secret", "x-request-id": "trace-1"}
    assert gateway.upload("/v1/analyze?include=hits", CANON, headers).json()["errors"] == {}
    assert gateway.upload("/v1/jobs", CANON, headers).status_code == 503
    assert service.upload("/v1/hits/rank", CANON, {"authorization": "Bearer key-secret"}).status_code == 401
    for server, name in ((gateway, "gateway"), (service, "hits")):
        eventually(lambda server=server: "trace-1" in server.log())
        lines = [json.loads(line) for line in server.log().splitlines() if not line.startswith("Tonearm is ready")]
        assert {line["service"] for line in lines if line.get("request_id") == "trace-1"} == {name}
        assert "secret" not in server.log()


def test_a_read_key_cannot_reach_the_catalog_through_another_route(start_server, hits):
    gateway = start_server("gateway", identify_url=hits.url, read_keys="reader")
    headers = {"authorization": "Bearer reader"}
    assert gateway.client.delete("/v1/songs/1", headers=headers).status_code == 403
    reply = gateway.client.delete("/v1/identify/%2E%2E/songs/1", headers=headers)
    assert (reply.status_code, reply.json()["detail"]) == (404, "There is no such route.")


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_a_certificate_turns_on_https(start_server, tmp_path):
    key, cert = tmp_path / "key.pem", tmp_path / "cert.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=tonearm -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", cert], check=True, capture_output=True)
    gateway = start_server("gateway", "--tls-cert", cert, "--tls-key", key)
    assert gateway.url.startswith("https://")
    trust = ssl.create_default_context(cafile=cert)
    assert httpx.get(f"{gateway.url}/healthz", verify=trust, trust_env=False).json() == {"status": "ok"}
