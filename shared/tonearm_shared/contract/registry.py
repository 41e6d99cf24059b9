"""What the gateway knows about each service without importing it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ServiceContract:
    route: str  # answers for its key in /v1/analyze
    rate: int  # Hz of the PCM that it reads; 0 for tags and duration alone
    prefixes: tuple[str, ...]


CATALOG_PREFIXES = ("/v1/songs", "/v1/movies", "/v1/catalog")
IDENTISOUND_ROUTES = ("/postAudio/", "/getsongs/", "/getmovies/")
SCAN_ROUTE = "/v1/identify/scan"
# These take a whole film, so the limits for jobs apply to them.
LONG_ROUTES = ("/v1/jobs", SCAN_ROUTE)

SERVICES = {
    "genre": ServiceContract("/v1/genre", 16000, ("/v1/genre",)),
    "segments": ServiceContract("/v1/segments", 22050, ("/v1/segments",)),
    "liveness": ServiceContract("/v1/liveness", 16000, ("/v1/liveness",)),
    "identify": ServiceContract("/v1/identify", 8000, ("/v1/identify", *CATALOG_PREFIXES, *IDENTISOUND_ROUTES)),
    "hits": ServiceContract("/v1/hits/rank", 0, ("/v1/hits",)),
}
# These spool an upload to disk. Any other route reads its body into memory, and so takes far less.
AUDIO_ROUTES = ("/v1/analyze", "/v1/songs", *LONG_ROUTES, *(service.route for service in SERVICES.values()))
