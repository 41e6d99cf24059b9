"""The library service."""

from fastapi import APIRouter

from tonearm_library.engine import LibraryEngine
from tonearm_library.routes import finding, spotify, tracks
from tonearm_shared.service import Service

router = APIRouter()
for part in (finding, tracks, spotify):
    router.include_router(part.router)

SERVICE = Service(LibraryEngine, router)
