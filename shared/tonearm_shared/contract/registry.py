"""The services and their answers. It imports nothing slow, so that the command's help can list them."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Answer:
    """What a service finds in a recording. Its type is that of the field of `Answers` with its name."""

    name: str
    route: str | None = None  # the service's own route for it
    in_analysis: bool = True  # a key of /v1/analyze
    on_request: bool = False  # a key of /v1/analyze only if `include` names it
    follows_catalog: bool = False  # it has a `catalog_revision`, and holds only while that is the catalog's


@dataclass(frozen=True)
class ServiceContract:
    rate: int  # Hz of the PCM that it reads; 0 for tags and duration alone
    answers: tuple[Answer, ...]
    prefixes: tuple[str, ...]  # of the routes that the gateway passes on to it
    write_prefixes: tuple[str, ...] = ()  # those under which any method but GET changes what is stored
    upload_routes: tuple[str, ...] = ()  # those that take audio, besides its answers' routes
    tables: str | None = None  # the module with its tables' `METADATA`; their migrations are in its package
    contents: tuple[str, ...] = ()  # the tables that hold users' data, which a restore does not overwrite unasked


CATALOG_PREFIXES = ("/v1/songs", "/v1/movies", "/v1/catalog")
IDENTISOUND_ROUTES = ("/postAudio/", "/getsongs/", "/getmovies/")
SPOTIFY_PREFIX = "/spotify/v1"
SCAN_ROUTE = "/v1/identify/scan"
IMPORT_ROUTE = "/v1/catalog/import"
PCM_ROUTE = "/pcm"  # where each service takes decoded audio from the gateway
SHARD_PREFIX = "/shards/"  # where the shards of the identify service ask each other
PGVECTOR_SETTING = "tonearm.pgvector"  # which the embedded database turns off where the processor cannot run it

SERVICES = {
    "genre": ServiceContract(
        16000,
        (Answer("genre", "/v1/genre"), Answer("features", "/v1/features"), Answer("embedding", in_analysis=False)),
        ("/v1/genre", "/v1/features"),
    ),
    "segments": ServiceContract(
        22050,
        (Answer("segments", "/v1/segments"), Answer("events", in_analysis=False, on_request=True)),
        ("/v1/segments",),
    ),
    "liveness": ServiceContract(16000, (Answer("liveness", "/v1/liveness"),), ("/v1/liveness",)),
    "identify": ServiceContract(
        8000,
        (Answer("identify", "/v1/identify", follows_catalog=True), Answer("scan", SCAN_ROUTE, in_analysis=False)),
        ("/v1/identify", *CATALOG_PREFIXES, *IDENTISOUND_ROUTES),
        write_prefixes=CATALOG_PREFIXES,
        upload_routes=("/v1/songs",),
        tables="tonearm_identify.catalog.tables",
        contents=("songs", "movies", "recordings"),
    ),
    "hits": ServiceContract(0, (Answer("hits", "/v1/hits/rank"),), ("/v1/hits",)),
    "library": ServiceContract(
        8000,
        (Answer("signature", in_analysis=False),),
        ("/v1/tracks", SPOTIFY_PREFIX),
        write_prefixes=("/v1/tracks",),
        upload_routes=("/v1/tracks", "/v1/similar"),
        tables="tonearm_library.tables",
        contents=("tracks",),
    ),
}

ANSWERS = {answer.name: answer for service in SERVICES.values() for answer in service.answers}
SERVICE_OF = {answer.name: name for name, service in SERVICES.items() for answer in service.answers}
ANALYSES = tuple(name for name, answer in ANSWERS.items() if answer.in_analysis)
ON_REQUEST = tuple(name for name, answer in ANSWERS.items() if answer.on_request)
TABLE_OWNERS = {name: service.tables for name, service in SERVICES.items() if service.tables} | {
    "gateway": "tonearm_gateway.jobs.backup"
}
CONTENTS = (*(table for service in SERVICES.values() for table in service.contents), "jobs")
WRITE_PREFIXES = tuple(prefix for service in SERVICES.values() for prefix in service.write_prefixes)
# These take a whole film, so the limits for jobs apply to them.
LONG_ROUTES = ("/v1/jobs", SCAN_ROUTE, PCM_ROUTE)
# These spool an upload to disk. Any other route reads its body into memory, and so takes far less.
AUDIO_ROUTES = (
    "/v1/analyze",
    "/v1/export",
    *LONG_ROUTES,
    *(answer.route for answer in ANSWERS.values() if answer.route),
    *(route for service in SERVICES.values() for route in service.upload_routes),
)


def by_service(answers: Iterable[str]) -> dict[str, list[str]]:
    """The services that give these answers, each with its own."""
    grouped: dict[str, list[str]] = {}
    for name in answers:
        grouped.setdefault(SERVICE_OF[name], []).append(name)
    return grouped
