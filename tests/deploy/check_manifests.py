"""What an API server cannot know: that the manifests agree with each other and with the program."""

import pytest

from tests.deploy.manifests import OVERLAYS, containers, of_kind, pod, rendered, with_own_models
from tonearm_shared.contract.registry import SERVICES
from tonearm_shared.settings import Settings

SERVERS = {"gateway", "worker", *SERVICES}
DEFAULTS = {name: field.default for name, field in Settings.model_fields.items()}


@pytest.fixture(params=OVERLAYS)
def manifests(request):
    return rendered(request.param)


def selected(manifests, labels):
    workloads = of_kind(manifests, "Deployment", "StatefulSet").items()
    return {
        name for name, each in workloads if labels.items() <= each["spec"]["template"]["metadata"]["labels"].items()
    }


def allowed(manifests, direction, peers):
    """The (pod, peer pod, port) that the network policies allow in one direction."""
    return {
        (name, other, port["port"])
        for policy in of_kind(manifests, "NetworkPolicy").values()
        for name in selected(manifests, policy["spec"]["podSelector"].get("matchLabels", {}))
        for rule in policy["spec"].get(direction, [])
        for peer in rule.get(peers, [{"podSelector": {"matchLabels": {}}}])
        if "podSelector" in peer
        for other in selected(manifests, peer["podSelector"]["matchLabels"])
        for port in rule["ports"]
    }


def test_each_server_runs_its_own_image_from_the_registry(manifests):
    for name, deployment in of_kind(manifests, "Deployment").items():
        image = f"registry.example/music/tonearm-{'gateway' if name == 'worker' else name}:v1"
        assert {container["image"] for container in containers(deployment)} == {image}


def test_each_server_has_an_autoscaler_a_budget_probes_and_limits_of_its_own(manifests):
    scalers, budgets = of_kind(manifests, "HorizontalPodAutoscaler"), of_kind(manifests, "PodDisruptionBudget")
    for name in SERVERS:
        assert scalers[name]["spec"]["scaleTargetRef"]["name"] == f"tonearm-{name}"
        assert selected(manifests, budgets[name]["spec"]["selector"]["matchLabels"]) == {name}
        container = containers(of_kind(manifests, "Deployment")[name])[0]
        assert container["readinessProbe"]["httpGet"]["path"] == ("/readyz" if name in SERVICES else "/healthz")
        assert container["startupProbe"]["httpGet"] == container["livenessProbe"]["httpGet"]
        assert container["resources"]["requests"].keys() == container["resources"]["limits"].keys() == {"cpu", "memory"}


def test_the_gateway_finds_every_pod_of_each_service(manifests):
    (settings,) = of_kind(manifests, "ConfigMap").values()
    services = of_kind(manifests, "Service")
    for name in SERVICES:
        assert settings["data"][f"TONEARM_{name.upper()}_URL"] == f"http://{services[name]['metadata']['name']}:8000"
        assert services[name]["spec"]["clusterIP"] == "None"
        assert selected(manifests, services[name]["spec"]["selector"]) == {name}


def test_requests_go_to_gateways_and_jobs_to_workers(manifests):
    deployments = of_kind(manifests, "Deployment")
    assert selected(manifests, of_kind(manifests, "Service")["gateway"]["spec"]["selector"]) == {"gateway"}
    assert {"name": "TONEARM_JOB_WORKERS", "value": "0"} in containers(deployments["gateway"])[0]["env"]
    assert {"name": "TONEARM_JOB_WORKERS", "value": "2"} in containers(deployments["worker"])[0]["env"]


def test_servers_with_tables_migrate_before_they_start(manifests):
    deployments = of_kind(manifests, "Deployment")
    migrating = {name for name in SERVERS if containers(deployments[name])[-1].get("command") == ["tonearm", "migrate"]}
    assert migrating == {"gateway", "worker", "identify"}


def test_a_stopping_pod_outlasts_its_last_request(manifests):
    deployments = of_kind(manifests, "Deployment")
    for name in SERVERS:
        pause = containers(deployments[name])[0]["lifecycle"]["preStop"]["sleep"]["seconds"]
        assert pod(deployments[name])["terminationGracePeriodSeconds"] > pause + DEFAULTS["deadline_seconds"]


def test_the_ingress_lets_through_all_that_the_gateway_accepts(manifests):
    annotations = of_kind(manifests, "Ingress")["tonearm"]["metadata"]["annotations"]
    limits = {name.rpartition("/proxy-")[2]: value for name, value in annotations.items()}
    assert int(limits["body-size"].removesuffix("m")) * 2**20 >= DEFAULTS["job_max_bytes"]
    assert int(limits["read-timeout"]) > DEFAULTS["job_deadline_seconds"]


def test_the_network_allows_only_the_calls_that_tonearm_makes():
    manifests = rendered("postgres")
    inbound = {(source, target, port) for target, source, port in allowed(manifests, "ingress", "from")}
    to_services = {(source, name, 8000) for source in ("gateway", "worker") for name in SERVICES}
    to_database = {(source, "postgres", 5432) for source in ("gateway", "worker", "identify", "tools")}
    assert inbound & allowed(manifests, "egress", "to") == to_services | to_database


def test_no_secret_ships_with_the_manifests(manifests):
    assert of_kind(manifests, "Secret") == {}
    assert "postgresql://" not in manifests


def test_only_the_tools_pod_can_write_to_the_models_volume(tmp_path):
    mounts = {
        name: mount.get("readOnly", False)
        for name, deployment in of_kind(with_own_models("postgres", tmp_path), "Deployment").items()
        for mount in containers(deployment)[0]["volumeMounts"]
        if mount["mountPath"] == "/models"
    }
    assert mounts == dict.fromkeys(SERVICES, True) | {"tools": False}
