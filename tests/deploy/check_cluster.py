"""The manifests before their schemas and a real kube-apiserver, which has no nodes."""

import base64
import json
import secrets
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
import yaml

from deploy.processes import free_ports
from tests.deploy.commands import attempt, output
from tests.deploy.manifests import OVERLAYS, containers, of_kind, rendered, with_components
from tests.processes import eventually

DRY_RUN = ("kubectl", "apply", "--dry-run=server", "--warnings-as-errors", "--filename", "-")
DEPLOY = ("make", "cluster", "REGISTRY=registry.example", "TAG=v1")
EXTERNAL_URL = "postgresql://music:p%40$s'word@db.example/tonearm?sslmode=require&application_name=a"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """The environment in which kubectl talks to a new API server on loopback."""
    folder, token, ports = tmp_path_factory.mktemp("cluster"), secrets.token_hex(), free_ports()
    store, peers, api = f"http://127.0.0.1:{next(ports)}", f"http://127.0.0.1:{next(ports)}", next(ports)
    output("openssl", "genrsa", "-out", folder / "accounts.key", "2048")
    (folder / "tokens").write_text(f"{token},admin,admin,system:masters\n")
    flags = {
        "etcd": {"listen-client-urls": store, "advertise-client-urls": store, "listen-peer-urls": peers},
        "kube-apiserver": {
            "etcd-servers": store,
            "bind-address": "127.0.0.1",
            "advertise-address": "127.0.0.1",
            "endpoint-reconciler-type": "none",
            "secure-port": api,
            "cert-dir": ".",
            "token-auth-file": "tokens",
            "authorization-mode": "RBAC",
            "service-account-issuer": "https://localhost",
            "service-account-key-file": "accounts.key",
            "service-account-signing-key-file": "accounts.key",
            "service-cluster-ip-range": "10.96.0.0/24",
        },
    }
    server = {"server": f"https://127.0.0.1:{api}", "certificate-authority": "apiserver.crt"}
    config = {
        "clusters": [{"name": "test", "cluster": server}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    }
    (folder / "config").write_text(yaml.safe_dump(config))
    environment = {"KUBECONFIG": str(folder / "config"), "KUBECACHEDIR": str(folder / "cache")}
    with ExitStack() as stack:
        for program, options in flags.items():
            log = stack.enter_context((folder / f"{program}.log").open("w"))
            command = [program, *(f"--{name}={value}" for name, value in options.items())]
            stack.callback(stack.enter_context(subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)).kill)
        eventually(lambda: attempt("kubectl", "get", "--raw", "/readyz", **environment).returncode == 0)
        output("kubectl", "apply", "--filename", "deploy/kubernetes/base/namespace.yaml", **environment)
        yield environment


def stored_secrets(cluster):
    data = json.loads(output("kubectl", "-n", "tonearm", "get", "secret", "tonearm", "-o", "json", **cluster))["data"]
    return {name: base64.b64decode(value).decode() for name, value in data.items()}


@pytest.mark.parametrize("overlay", OVERLAYS)
def test_an_overlay_matches_the_schemas_of_the_oldest_release_that_the_manual_names(overlay, tmp_path):
    (tmp_path / "all.yaml").write_text(rendered(overlay))
    report = output("kubernetes-validate", "--strict", "--kubernetes-version", "1.32", tmp_path / "all.yaml")
    assert report.count("INFO") == len(list(yaml.safe_load_all(rendered(overlay))))


@pytest.mark.parametrize("overlay", OVERLAYS)
def test_the_api_server_accepts_an_overlay_without_a_warning(cluster, overlay, tmp_path):
    for manifests in (rendered(overlay), with_components(overlay, tmp_path, "own-models", "shards")):
        assert "deployment.apps/tonearm-worker" in output(*DRY_RUN, stdin=manifests, **cluster)


def test_the_namespace_holds_pods_to_the_restricted_profile(cluster):
    result = attempt(*DRY_RUN, stdin=rendered("postgres").replace("runAsNonRoot: true", ""), **cluster)
    assert result.returncode != 0
    assert 'would violate PodSecurity "restricted' in result.stderr


@pytest.mark.parametrize(("overlay", "url"), [("postgres", ""), ("external-database", EXTERNAL_URL)])
def test_make_secrets_gives_an_overlay_all_that_it_reads_and_replaces_nothing(cluster, overlay, url):
    output("kubectl", "-n", "tonearm", "delete", "secret", "tonearm", "--ignore-not-found", **cluster)
    assert "make secrets" in attempt(*DEPLOY, **cluster).stderr
    printed = output("make", "secrets", DATABASE_URL=url, **cluster)
    stored = stored_secrets(cluster)
    assert f"API key: {stored['TONEARM_API_KEYS']}\n" in printed
    bundled = f"postgresql://tonearm:{stored.get('POSTGRES_PASSWORD')}@tonearm-postgres/tonearm"
    assert stored["TONEARM_DATABASE_URL"] == (url or bundled)

    workloads = of_kind(rendered(overlay), "Deployment", "StatefulSet").values()
    variables = [variable for each in workloads for container in containers(each) for variable in container["env"]]
    sources = [variable.get("valueFrom", {}) for variable in variables]
    references = [source["secretKeyRef"] for source in sources if "secretKeyRef" in source]
    assert {reference["key"] for reference in references if not reference.get("optional")} == stored.keys()

    output("make", "secrets", **cluster)
    assert stored_secrets(cluster) == stored

    (other,) = set(OVERLAYS) - {overlay}
    assert f"Add OVERLAY={overlay}" in attempt(*DEPLOY, f"OVERLAY={other}", **cluster).stderr


def test_make_cluster_waits_for_every_pod_and_only_then_removes_the_former_shards(cluster, tmp_path):
    def kubectl(*arguments, **options):
        return output("kubectl", "--namespace", "tonearm", *arguments, **options, **cluster)

    def workloads():
        return json.loads(kubectl("get", "deployments,statefulsets", "--output", "json"))["items"]

    kubectl("delete", "secret", "tonearm", "--ignore-not-found")
    output("make", "secrets", DATABASE_URL="", **cluster)
    shards = of_kind(with_components("postgres", tmp_path, "shards"), "StatefulSet")["identify"]
    kubectl("apply", "--filename", "-", stdin=json.dumps(shards))
    wanted = len(of_kind(rendered("postgres"), "Deployment", "StatefulSet"))
    with ThreadPoolExecutor(1) as pool:
        deploying = pool.submit(output, *DEPLOY, **cluster)
        eventually(lambda: deploying.done() or len(workloads()) == wanted + 1)
        assert not deploying.done(), deploying.result()
        for each in workloads():  # what a controller would report
            counts = ("replicas", "updatedReplicas", "readyReplicas", "availableReplicas")
            status = {"observedGeneration": 1} | dict.fromkeys(counts, each["spec"]["replicas"])
            patch = ("--subresource", "status", "--type", "merge", "--patch", json.dumps({"status": status}))
            if each["metadata"]["name"] != "tonearm-identify" or each["kind"] == "Deployment":
                kubectl("patch", each["kind"], each["metadata"]["name"], *patch)
    assert deploying.result().count("successfully rolled out") == len(of_kind(rendered("postgres"), "Deployment"))
    assert len(workloads()) == wanted
