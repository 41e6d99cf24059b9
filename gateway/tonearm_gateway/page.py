"""The web page, its assets and the samples. None of them needs a key; the calls that the page makes do."""

from pathlib import Path
from typing import Any

from fastapi import APIRouter, FastAPI, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from tonearm_shared.problems import NotFound
from tonearm_shared.samples import SAMPLES, catalog_csv

STATIC = Path(__file__).parent / "static"
# The one style element that wavesurfer.js writes. After an upgrade, the browser's console gives the new hash.
WAVESURFER_STYLE = "'sha256-x/KmdM/SGREoWmRNaCGscEMcg0v66RABBc4c26fxqKA='"
POLICY = {
    "default-src": "'none'",
    "script-src": "'self'",
    "style-src": f"'self' {WAVESURFER_STYLE}",
    "font-src": "'self'",
    "connect-src": "'self'",
    "media-src": "'self' blob:",
    "img-src": "'self' https: http:",  # posters are wherever the catalog says
    "base-uri": "'none'",
    "form-action": "'none'",
    "frame-ancestors": "'none'",
}
HEADERS = {
    "Cache-Control": "no-cache",  # or an upgrade would leave a browser with a mix of old and new modules
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": "; ".join(f"{name} {sources}" for name, sources in POLICY.items()),
    "Referrer-Policy": "same-origin",
}

router = APIRouter(include_in_schema=False)


class Assets(StaticFiles):
    def file_response(self, *args: Any, **kwargs: Any) -> Response:
        response = super().file_response(*args, **kwargs)
        response.headers.update(HEADERS)
        return response


@router.api_route("/", methods=["GET", "HEAD"])
async def page() -> FileResponse:
    return FileResponse(STATIC / "index.html", headers=HEADERS)


@router.get("/static/samples.json")
async def samples() -> list[dict[str, str]]:
    return [{"title": s.title, "artist": s.artist, "url": f"/static/samples/{s.name}.mp3"} for s in SAMPLES.values()]


@router.get("/static/samples.csv")
async def sample_films() -> Response:
    return Response(catalog_csv(), media_type="text/csv")


@router.get("/static/samples/{name}.mp3")
async def sample(name: str) -> FileResponse:
    if name not in SAMPLES:
        raise NotFound(f"The samples are {', '.join(SAMPLES)}.")
    return FileResponse(SAMPLES[name].path)


def add_page(app: FastAPI) -> None:
    app.include_router(router)
    app.mount("/static", Assets(directory=STATIC))
