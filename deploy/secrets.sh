#!/bin/sh
# Generates Tonearm's secrets, and never replaces one: the database keeps the password that it first saw.
#   secrets.sh compose    adds those that .env lacks
#   secrets.sh cluster    creates the Secret `tonearm`, for the database at DATABASE_URL if that is set
set -eu

random() {
    od -An -N24 -tx1 /dev/urandom | tr -d ' \n'
}

compose() {
    umask 077
    touch .env
    chmod 600 .env
    [ -z "$(tail -c 1 .env)" ] || echo >> .env
    for name in TONEARM_API_KEYS TONEARM_SERVICE_TOKEN POSTGRES_PASSWORD; do
        grep -q "^$name=." .env || echo "$name=$(random)" >> .env
    done
}

cluster_values() {
    echo "TONEARM_API_KEYS=$(random)"
    echo "TONEARM_SERVICE_TOKEN=$(random)"
    if [ -n "${DATABASE_URL:-}" ]; then
        printf 'TONEARM_DATABASE_URL=%s\n' "$DATABASE_URL"
    else
        password=$(random)
        echo "POSTGRES_PASSWORD=$password"
        echo "TONEARM_DATABASE_URL=postgresql://tonearm:$password@tonearm-postgres/tonearm"
    fi
}

cluster() {
    kubectl apply --filename "$(dirname "$0")/kubernetes/base/namespace.yaml"
    existing=$(kubectl --namespace tonearm get secret tonearm --ignore-not-found --output name)
    if [ -n "$existing" ]; then
        echo "The secrets exist and stay as they are. To change one: kubectl -n tonearm edit secret tonearm"
    else
        # Through a pipe, since any user can read a command's arguments.
        cluster_values | kubectl --namespace tonearm create secret generic tonearm --from-env-file /dev/stdin
    fi
    key=$(kubectl --namespace tonearm get secret tonearm --template '{{.data.TONEARM_API_KEYS | base64decode}}')
    echo "API key: ${key%%,*}"
}

case "${1:-}" in
    compose) compose ;;
    cluster) cluster ;;
    *) echo "Usage: $0 compose|cluster" >&2; exit 2 ;;
esac
