#!/bin/sh
# Applies an overlay to kubectl's current cluster, and waits for the pods: cluster.sh OVERLAY REGISTRY TAG
set -eu

# The wrong overlay would replace the network policy that leads to the database, and so stop a running install.
wanted=$(kubectl --namespace tonearm get secret tonearm --ignore-not-found \
    --template '{{if .data.POSTGRES_PASSWORD}}postgres{{else}}external-database{{end}}')
case "$wanted,$1" in
    ,*) echo "There are no secrets yet. Run first: make secrets" >&2; exit 1 ;;
    postgres,external-database | external-database,postgres)
        echo "The secrets were made for another database than this overlay's. Add OVERLAY=$wanted" >&2; exit 1 ;;
esac

manifests=$(sh "$(dirname "$0")/manifests.sh" "$@")
printf '%s\n' "$manifests" | kubectl apply --filename -
kubectl --namespace tonearm rollout status deployment --timeout 15m
