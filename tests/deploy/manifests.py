"""The manifests as Kustomize builds them."""

import functools
import re
import shutil

import yaml

from deploy.compose_file import ROOT
from tests.deploy.commands import output

OVERLAYS = ["postgres", "external-database"]


@functools.cache
def rendered(overlay):
    return output("make", "manifests", f"OVERLAY={overlay}", "REGISTRY=registry.example/music", "TAG=v1")


def with_components(overlay, folder, *components):
    """The overlay with these lines under `components` uncommented, as the manual says."""
    copy = shutil.copytree(ROOT / "deploy/kubernetes", folder / "kubernetes") / "overlays" / overlay
    file = copy / "kustomization.yaml"
    file.write_text(re.sub(f"# (- .*/({'|'.join(components)}))", r"\1", file.read_text()))
    return output("kubectl", "kustomize", copy)


def of_kind(manifests, *kinds):
    found = [document for document in yaml.safe_load_all(manifests) if document["kind"] in kinds]
    return {document["metadata"]["name"].removeprefix("tonearm-"): document for document in found}


def pod(workload):
    return workload["spec"]["template"]["spec"]


def containers(workload):
    return pod(workload)["containers"] + pod(workload).get("initContainers", [])
