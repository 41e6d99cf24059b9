"""The identify service."""

from fastapi import APIRouter

from tonearm_identify.engine import IdentifyEngine
from tonearm_identify.routes import catalog, identisound, matching, movies, shards, songs
from tonearm_shared.service import Service

router = APIRouter()
for part in (matching, songs, movies, catalog, identisound, shards):
    router.include_router(part.router)

SERVICE = Service(IdentifyEngine, router)
