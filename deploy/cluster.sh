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
applied=$(printf '%s\n' "$manifests" | kubectl apply --filename - --output name)

# The identify service is a Deployment, or a StatefulSet of shards. The kind that it was before serves meanwhile.
case "$manifests" in
    *"serviceName: tonearm-identify"*) former=horizontalpodautoscaler,deployment ;;
    *) former=statefulset ;;
esac
for workload in $(printf '%s\n' "$applied" | grep -E '^(deployment|statefulset)'); do
    kubectl --namespace tonearm rollout status "$workload" --timeout 15m
done
kubectl --namespace tonearm delete "$former" tonearm-identify --ignore-not-found
