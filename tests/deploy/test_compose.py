"""The compose file, its secrets and the make targets, as far as they can be read without an engine."""

import re
import stat
import subprocess

import pytest

from deploy.processes import ROOT, compose_services, generate_secrets
from tonearm_shared.contract.registry import SERVICES
from tonearm_shared.settings import Settings

SECRETS = {"TONEARM_API_KEYS", "TONEARM_SERVICE_TOKEN", "POSTGRES_PASSWORD"}


def make(*arguments):
    return subprocess.run(["make", "--dry-run", *arguments], cwd=ROOT, capture_output=True, text=True)


def test_only_the_gateway_is_published_and_only_on_loopback():
    published = {name: service["ports"] for name, service in compose_services().items() if "ports" in service}
    assert published == {"gateway": ["127.0.0.1:${PORT:-8000}:8000"]}


def test_every_container_is_read_only_and_without_capabilities():
    assert {(service["read_only"], *service["cap_drop"]) for service in compose_services().values()} == {(True, "ALL")}


def test_a_model_service_gets_neither_the_api_keys_nor_the_database():
    services = compose_services()
    for name in SERVICES.keys() - {"identify"}:
        assert list(services[name]["environment"]) == ["TONEARM_SERVICE_TOKEN"]
        assert services[name]["networks"] == ["services"]


def test_services_read_the_volume_that_tools_train_into():
    services = compose_services()
    assert "models:/models" in services["tools"]["volumes"]
    assert all("models:/models:ro" in services[name]["volumes"] for name in SERVICES)


def test_every_variable_in_the_deployment_is_a_setting():
    files = [ROOT / "docker-compose.yml", ROOT / "docs/deploy.md", *(ROOT / "deploy").rglob("*")]
    text = "".join(file.read_text() for file in files if file.is_file() and file.suffix != ".pyc")
    used = {name.lower() for name in re.findall(r"TONEARM_([A-Z_]+)", text)}
    assert "service_token" in used
    assert used - set(Settings.model_fields) == set()


def test_secrets_are_private_and_differ_on_each_install(tmp_path_factory):
    folders = [tmp_path_factory.mktemp("clone") for _ in range(2)]
    first, second = map(generate_secrets, folders)
    assert set(first) == SECRETS
    assert len({*first.values(), *second.values()}) == 6
    assert all(re.fullmatch("[0-9a-f]{48}", value) for value in first.values())
    assert stat.S_IMODE((folders[0] / ".env").stat().st_mode) == 0o600


def test_secrets_are_added_to_an_env_file_and_never_replaced(tmp_path):
    (tmp_path / ".env").write_text("TONEARM_SERVICE_TOKEN=\nPOSTGRES_PASSWORD=mine\nPORT=9000")
    secrets = generate_secrets(tmp_path)
    assert (secrets["POSTGRES_PASSWORD"], secrets["PORT"]) == ("mine", "9000")
    assert all(secrets[name] for name in SECRETS)
    assert generate_secrets(tmp_path) == secrets


@pytest.mark.parametrize("goals", [["images", "push"], ["cluster"]])
def test_a_missing_registry_is_named_before_any_work(goals):
    result = make(*goals, "REGISTRY=")
    assert result.returncode != 0
    assert "REGISTRY=" in result.stderr
    assert "docker" not in result.stdout


def test_images_are_pushed_under_the_names_that_they_were_built_with():
    commands = make("images", "push", "REGISTRY=registry.example/music/", "TAG=v1").stdout
    assert re.findall(r"(?:--tag|push) (\S+)", commands) == ["registry.example/music/tonearm-$part:v1"] * 2
