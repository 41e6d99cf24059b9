#!/bin/sh
# Prints an overlay's manifests with the images at a registry: manifests.sh OVERLAY REGISTRY TAG
set -eu

manifests=$(kubectl kustomize "$(dirname "$0")/kubernetes/overlays/$1")
printf '%s\n' "$manifests" | sed -E "s|(image: )(tonearm-[a-z]+)\$|\1${2%/}/\2:$3|"
