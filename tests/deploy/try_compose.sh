#!/bin/sh
# Tries the compose stack where a Docker engine runs. It has a project name of its own, and so its own volumes.
set -eu
export COMPOSE_PROJECT_NAME=tonearm-trial PORT=18000 TONEARM_SHARDS=2 SEGMENTS_REPLICAS=2
sample=shared/tonearm_shared/samples/ode-to-joy.mp3

finish() {
    [ $? = 0 ] || docker compose logs
    docker compose --profile tools down --volumes
}
trap finish EXIT

printed=$(make up)
analyze=$(echo "$printed" | grep '^curl ')
sh -c "$analyze" | jq --exit-status '.errors == {} and .segments.tempo > 0'

key=$(docker compose exec -T gateway printenv TONEARM_API_KEYS)
curl --fail -H "Authorization: Bearer ${key%%,*}" -F "audio=@$sample" "http://127.0.0.1:$PORT/v1/songs"
make down up
sh -c "$analyze" | jq --exit-status '.identify.matches | length == 1'

backups=$(mktemp -d)
docker compose run --rm --user "$(id -u)" --volume "$backups:/backups" tools backup /backups/tonearm.zip
docker compose run --rm -T tools restore --replace - < "$backups/tonearm.zip"

export POSTGRES_PASSWORD=another
make down reset-password up
sh -c "$analyze" | jq --exit-status '.identify.matches | length == 1'
