"""The compose file, its secrets and the make targets, as far as they can be read without an engine."""

import re
import stat
import subprocess

import pytest

from deploy.compose_file import ROOT, compose_services, generate_secrets
from tonearm_shared.contract.registry import SERVICES
from tonearm_shared.settings import Settings

SECRETS = {"TONEARM_API_KEYS", "TONEARM_SERVICE_TOKEN", "POSTGRES_PASSWORD"}
DATABASE_CLIENTS = {"gateway", "identify", "library", "tools", "migrate-jobs", "migrate-catalog", "migrate-library"}
COMPOSES_OWN = {"home", "model_dir", "database_folder", "service_urls", "shard", "shard_url"}


def make(*arguments):
    return subprocess.run(["make", "--dry-run", *arguments], cwd=ROOT, capture_output=True, text=True)


def test_only_the_gateway_is_published_and_only_on_loopback():
    published = {name: service["ports"] for name, service in compose_services().items() if "ports" in service}
    assert published == {"gateway": ["127.0.0.1:8000:8000"]}


def test_every_container_is_read_only_and_without_capabilities():
    assert {(service["read_only"], *service["cap_drop"]) for service in compose_services().values()} == {(True, "ALL")}


def test_each_secret_goes_only_where_it_is_needed():
    services = compose_services(**{name: f"secret {name}" for name in [*SECRETS, "TONEARM_READ_KEYS"]})

    def holders(secret):
        return {name for name, service in services.items() if f"secret {secret}" in str(service["environment"])}

    assert holders("TONEARM_API_KEYS") == holders("TONEARM_READ_KEYS") == {"gateway"}
    assert holders("TONEARM_SERVICE_TOKEN") == {"gateway", *SERVICES}
    on_its_network = {name for name, service in services.items() if "database" in service["networks"]}
    assert holders("POSTGRES_PASSWORD") == on_its_network == {"postgres", *DATABASE_CLIENTS}


def test_a_database_of_your_own_is_used_and_can_be_reached():
    services = compose_services(TONEARM_DATABASE_URL="postgresql://db.example/music")
    for name in DATABASE_CLIENTS:
        assert services[name]["environment"]["TONEARM_DATABASE_URL"] == "postgresql://db.example/music"
        assert {"default", "database-outside"} & set(services[name]["networks"])


def test_the_tools_take_the_wikidata_endpoint():
    tools = compose_services(TONEARM_WIKIDATA_URL="https://sparql.example")["tools"]
    assert tools["environment"]["TONEARM_WIKIDATA_URL"] == "https://sparql.example"


def test_every_setting_takes_effect_from_the_env_file():
    """A new setting needs a line under `x-settings` in docker-compose.yml."""
    names = {f"TONEARM_{name.upper()}" for name in Settings.model_fields.keys() - COMPOSES_OWN}
    services = compose_services(**dict.fromkeys(names, "2"))
    passed = {
        name: {key for key, value in each["environment"].items() if value == "2"} for name, each in services.items()
    }
    assert names - passed["gateway"] == {"TONEARM_SHARDS"}
    assert names - passed["identify"] == {"TONEARM_API_KEYS", "TONEARM_READ_KEYS"}
    assert names - passed["tools"] == {
        "TONEARM_API_KEYS",
        "TONEARM_READ_KEYS",
        "TONEARM_SERVICE_TOKEN",
        "TONEARM_SHARDS",
    }


@pytest.mark.parametrize(("variables", "source"), [({}, "models"), ({"TONEARM_MODEL_DIR": "/srv/m"}, "/srv/m")])
def test_services_read_the_volume_that_tools_train_into(variables, source):
    services = compose_services(**variables)
    assert f"{source}:/models" in services["tools"]["volumes"]
    assert all(f"{source}:/models:ro" in services[name]["volumes"] for name in SERVICES.keys() - {"library"})


def test_every_container_has_a_memory_limit_and_only_named_volumes():
    services = compose_services().values()
    assert all(re.fullmatch(r"\dg", service["mem_limit"]) for service in services)
    assert [volume for service in services for volume in service.get("volumes", []) if volume.startswith("/")] == []


def test_every_variable_in_the_deployment_is_a_setting():
    files = [ROOT / "docker-compose.yml", ROOT / "docs/deploy.md", *(ROOT / "deploy").rglob("*")]
    text = "".join(file.read_text() for file in files if file.is_file() and file.suffix != ".pyc")
    used = {name.lower() for name in re.findall(r"TONEARM_([A-Z_]+)", text)}
    assert used - set(Settings.model_fields) == {f"{name}_url" for name in (*SERVICES, "wikidata")}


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
