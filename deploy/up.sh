#!/bin/sh
# Starts the compose stack, and prints a request that works on it.
set -eu

if ! docker compose version > /dev/null 2>&1; then
    echo "This needs Docker with its compose plugin. Without Docker, run: make run" >&2
    exit 1
fi
sh deploy/secrets.sh compose
docker compose up --build --detach --wait --remove-orphans

# Asked of the container, because a variable in the shell wins over .env.
keys=$(docker compose exec -T gateway printenv TONEARM_API_KEYS)
url="http://$(docker compose port gateway 8000)"
cat << END

Tonearm is ready at $url. Its API key is ${keys%%,*}

curl -H "Authorization: Bearer ${keys%%,*}" -F audio=@shared/tonearm_shared/samples/ode-to-joy.mp3 $url/v1/analyze
END
