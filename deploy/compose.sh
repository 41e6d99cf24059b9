#!/bin/sh
# Runs the compose stack, unless that would harm another clone's.
#   compose.sh up                starts it, and prints a request that works on it
#   compose.sh down              stops it
#   compose.sh reset-password    gives its database the password that is in .env, or a new one
set -eu

fail() {
    printf '%s\n' "$@" >&2
    exit 1
}

# As compose reads it: the shell wins over .env.
setting() {
    printenv "$1" || { [ ! -f .env ] || sed -nE "s/^(export +)?$1 *[=:] *[\"']?([^\"'[:space:]]*).*/\2/p" .env | tail -n 1; }
}

project=$(setting COMPOSE_PROJECT_NAME)
project=${project:-tonearm}
label=com.docker.compose.project
second="For a second stack, put COMPOSE_PROJECT_NAME=tonearm-2 and PORT=8002 in this folder's .env."
lost="If the data is yours and its password is lost, run: make reset-password"

check_owner() {
    docker compose version > /dev/null 2>&1 || fail "This needs Docker with its compose plugin. Without Docker, run: make run"
    owners=$(docker ps --all --filter "label=$label=$project" --format "{{.Label \"$label.working_dir\"}}")
    printf '%s\n' "$owners" | while IFS= read -r owner; do
        if [ -f "$owner/docker-compose.yml" ] && [ "$(cd "$owner" && pwd -P)" != "$(pwd -P)" ]; then
            fail "The stack '$project' runs from $owner, and was left as it is." "$second"
        fi
    done
}

check_settings() {
    [ ! -f deploy/settings.env ] || fail "deploy/settings.env is not read. Move its lines to .env, and delete it."
    shards=$(setting TONEARM_SHARDS)
    [ -f "deploy/compose/shards-${shards:-1}.yml" ] || fail "Under compose, TONEARM_SHARDS is from 1 to 6."
    [ ! -f .env ] || sed -nE 's/^(export +)?(TONEARM_[A-Z_]+).*/\2/p' .env | while read -r name; do
        grep -qE "\\\$\\{$name:|^ *$name:\$" docker-compose.yml || echo "Warning: $name in .env has no effect under compose." >&2
    done
}

# The container's own socket needs no password, and its name on the network does.
in_database() {
    docker compose exec -T postgres sh -c "PGPASSWORD=\$POSTGRES_PASSWORD psql --quiet --set ON_ERROR_STOP=1 --username tonearm $*"
}

start_database() {
    sh deploy/secrets.sh compose
    docker compose up --detach --wait postgres
}

up() {
    check_settings
    volumes=$(docker volume ls --quiet --filter "label=$label=$project")
    if [ -z "$(setting POSTGRES_PASSWORD)" ] && printf '%s\n' "$volumes" | grep -q "^${project}_postgres"; then
        fail "The stack '$project' has a database already, and .env lacks its password." "$lost" "$second"
    fi
    start_database
    if ! in_database --host postgres < /dev/null; then
        # Or the stack would count as this folder's, and its own folder would be refused.
        [ -n "$owners" ] || docker compose rm --stop --force postgres
        fail "The database of the stack '$project' refuses the password in .env." "$lost" "$second"
    fi
    docker compose --profile tools build
    if ! docker compose up --detach --wait --remove-orphans; then
        docker compose logs --tail 5 migrate-jobs migrate-catalog migrate-library >&2
        fail "The stack did not start. For the rest of its log, run: docker compose logs"
    fi

    keys=$(docker compose exec -T gateway printenv TONEARM_API_KEYS)
    url="http://$(docker compose port gateway 8000)"
    cat << END

Tonearm is ready at $url. Its API key is ${keys%%,*}

curl -H "Authorization: Bearer ${keys%%,*}" -F audio=@shared/tonearm_shared/samples/ode-to-joy.mp3 $url/v1/analyze
END
}

reset_password() {
    start_database
    printf '%s\n' '\getenv password POSTGRES_PASSWORD' "ALTER ROLE tonearm PASSWORD :'password';" | in_database
    echo "The database has the password that is in .env. Now run: make up"
}

case "${1:-}" in
    up) check_owner; up ;;
    down) check_owner; docker compose down --remove-orphans ;;
    reset-password) check_owner; reset_password ;;
    *) echo "Usage: $0 up|down|reset-password" >&2; exit 2 ;;
esac
