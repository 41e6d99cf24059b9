# One image for each PART: gateway, genre, segments, liveness, identify, hits or library.
#   docker build --file deploy/Dockerfile --build-arg PART=genre .
# `--target tools --build-arg PART=tools` builds the image that holds them all, for training and backups.
ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS common
ENV PATH=$PATH:/opt/uv/bin UV_PYTHON=/opt/tonearm/bin/python UV_LINK_MODE=copy UV_CACHE_DIR=/var/cache/uv
WORKDIR /src
# Off x86-64, madmom has no wheel and is compiled.
# hadolint ignore=DL3008
RUN if [ "$(uname -m)" != x86_64 ]; then \
        apt-get update && apt-get install --yes --no-install-recommends gcc libc6-dev && rm -rf /var/lib/apt/lists/*; \
    fi \
    && python -m venv --without-pip /opt/tonearm \
    && python -m venv /opt/uv \
    && /opt/uv/bin/pip install --no-cache-dir uv==0.14.0
COPY pyproject.toml constraints.txt ./
RUN --mount=type=cache,target=/var/cache/uv \
    uv pip compile --quiet --no-header --no-annotate --constraint constraints.txt pyproject.toml > common.txt \
    && uv pip install --no-deps --requirement common.txt

# What a part adds goes to a folder of its own, so that all images share one layer of the common libraries.
FROM common AS part
ARG PART
RUN --mount=type=cache,target=/var/cache/uv \
    if [ "$PART" = tools ]; then extras=gateway,genre,segments,liveness,identify,hits,library,fit; else extras=$PART; fi \
    && uv pip compile --quiet --no-header --no-annotate --constraint constraints.txt --extra "$extras" pyproject.toml \
        > all.txt \
    && grep --invert-match --line-regexp --fixed-strings --file common.txt all.txt > part.txt \
    && uv pip install --no-deps --prefix /libraries --requirement part.txt
COPY . .
RUN --mount=type=cache,target=/var/cache/uv \
    for folder in gateway services/*; do \
        [ "$PART" = tools ] || [ "$PART" = "${folder#services/}" ] || rm -r "$folder"; \
    done \
    && uv pip install --no-deps --prefix /code .

FROM ${BASE} AS runtime
# hadolint ignore=DL3008
RUN apt-get update && apt-get install --yes --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --no-create-home --home-dir /tmp tonearm \
    && install --directory --owner 10001 /models /var/cache/tonearm
COPY --from=common /opt/tonearm /opt/tonearm
COPY --from=part /libraries /opt/tonearm
COPY --from=part /code /opt/tonearm
ARG PART
ENV PATH=/opt/tonearm/bin:$PATH PART=$PART TONEARM_HOME=/var/cache/tonearm TONEARM_MODEL_DIR=/models
WORKDIR /tmp

FROM runtime AS tools
USER 10001
ENTRYPOINT ["tonearm"]
CMD ["--help"]

FROM runtime AS server
# Proves that the part imports, and leaves bytecode that a read-only container could not keep.
RUN python -c "import tonearm.main, tonearm.runtime.server, tonearm_shared.audio.decoder_process, tonearm_$PART.api"
USER 10001
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=10s --start-period=120s CMD ["python", "-I", "-S", "-c", \
    "from http.client import HTTPConnection as C; c = C('127.0.0.1:8000'); c.request('GET', '/healthz'); assert c.getresponse().status == 200"]
CMD ["sh", "-c", "exec tonearm serve $PART --host 0.0.0.0"]
