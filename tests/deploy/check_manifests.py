"""What an API server cannot know: that the manifests agree with each other and with the program."""

import pytest

from tests.deploy.manifests import OVERLAYS, containers, of_kind, pod, rendered, with_components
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
    assert migrating == {"gateway", "worker", "identify", "library"}


def test_a_stopping_pod_outlasts_its_last_request(manifests):
    deployments = of_kind(manifests, "Deployment")
    for name in SERVERS:
        pause = containers(deployments[name])[0]["lifecycle"]["preStop"]["sleep"]["seconds"]
        assert pod(deployments[name])["terminationGracePeriodSeconds"] > pause + DEFAULTS["deadline_seconds"]


def test_the_ingress_names_no_controller(manifests):
    ingress = of_kind(manifests, "Ingress")["tonearm"]
    assert "annotations" not in ingress["metadata"]
    assert "ingressClassName" not in ingress["spec"]


@pytest.mark.parametrize("overlay", OVERLAYS)
def test_the_gateway_api_route_takes_the_ingresss_place_and_waits_for_a_scan(overlay, tmp_path):
    manifests = with_components(overlay, tmp_path, "gateway-api")
    (rule,) = of_kind(manifests, "HTTPRoute")["tonearm"]["spec"]["rules"]
    service = of_kind(manifests, "Service")["gateway"]
    assert rule["backendRefs"] == [{"name": service["metadata"]["name"], "port": service["spec"]["ports"][0]["port"]}]
    assert int(rule["timeouts"]["request"].removesuffix("s")) > DEFAULTS["job_deadline_seconds"]
    assert of_kind(manifests, "Ingress") == {}


@pytest.mark.parametrize("overlay", OVERLAYS)
def test_shards_know_their_number_and_reach_each_other(overlay, tmp_path):
    manifests = with_components(overlay, tmp_path, "shards")
    shards, service = of_kind(manifests, "StatefulSet")["identify"], of_kind(manifests, "Service")["identify"]
    assert "identify" not in of_kind(manifests, "Deployment", "HorizontalPodAutoscaler")
    assert shards["spec"]["template"]["metadata"]["annotations"]["tonearm/shards"] == str(shards["spec"]["replicas"])
    variables = {each["name"]: each.get("value") or each["valueFrom"] for each in containers(shards)[0]["env"]}
    assert variables["TONEARM_SHARD"] == {"fieldRef": {"fieldPath": "metadata.name"}}
    assert Settings(shard=f"{shards['metadata']['name']}-2").shard == 2
    assert shards["spec"]["serviceName"] == service["metadata"]["name"]
    assert (
        variables["TONEARM_SHARD_URL"]
        == f"http://{shards['metadata']['name']}-{{shard}}.{service['metadata']['name']}:8000"
    )
    assert selected(manifests, service["spec"]["selector"]) == {"identify"}
    assert ("identify", "identify", 8000) in allowed(manifests, "ingress", "from") & allowed(manifests, "egress", "to")
    assert {each["metadata"]["namespace"] for each in of_kind(manifests, "NetworkPolicy").values()} == {"tonearm"}


def test_the_network_allows_only_the_calls_that_tonearm_makes():
    manifests = rendered("postgres")
    inbound = {(source, target, port) for target, source, port in allowed(manifests, "ingress", "from")}
    to_services = {(source, name, 8000) for source in ("gateway", "worker") for name in SERVICES}
    to_database = {(source, "postgres", 5432) for source in ("gateway", "worker", "identify", "library", "tools")}
    assert inbound & allowed(manifests, "egress", "to") == to_services | to_database


def test_no_secret_ships_with_the_manifests(manifests):
    assert of_kind(manifests, "Secret") == {}
    assert "postgresql://" not in manifests


def test_only_the_tools_pod_can_write_to_the_models_volume(tmp_path):
    manifests = with_components("postgres", tmp_path, "own-models", "shards")
    mounts = {
        name: mount.get("readOnly", False)
        for name, deployment in of_kind(manifests, "Deployment", "StatefulSet").items()
        for mount in containers(deployment)[0]["volumeMounts"]
        if mount["mountPath"] == "/models"
    }
    assert mounts == dict.fromkeys(SERVICES, True) | {"tools": False}
