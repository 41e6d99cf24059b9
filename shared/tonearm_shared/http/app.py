"""What the gateway's and the services' apps have in common."""

from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Response
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.responses import PlainTextResponse

from tonearm_shared.http.access import Access
from tonearm_shared.http.admission import Admission
from tonearm_shared.http.disk import DiskReserve
from tonearm_shared.http.errors import Errors, add_error_handlers
from tonearm_shared.http.observe import Observe
from tonearm_shared.http.openapi import complete
from tonearm_shared.runtime import Runtime


def base_app(name: str, runtime: Runtime, lifespan: Any, *, exposed: bool = True) -> FastAPI:
    app = FastAPIOffline(
        title="Tonearm" if name == "gateway" else f"Tonearm {name}",
        version=version("tonearm"),
        lifespan=lifespan,
        generate_unique_id_function=lambda route: route.name,  # a generated client's method names
        separate_input_output_schemas=False,
        redoc_url=None,
        redirect_slashes=False,
        swagger_ui_parameters={"validatorUrl": None, "tryItOutEnabled": True},
    )
    app.state.runtime = runtime
    add_error_handlers(app)
    if exposed:  # the last one added is the first that a request meets
        if folder := runtime.settings.database_folder:
            app.add_middleware(DiskReserve, folder=folder)
        app.add_middleware(Admission, runtime=runtime, is_gateway=name == "gateway")
        app.add_middleware(Access, settings=runtime.settings, is_gateway=name == "gateway")
    app.add_middleware(Errors)
    app.add_middleware(Observe, service=name, metrics=runtime.metrics, exposed=exposed)

    generate = app.openapi
    app.openapi = lambda: complete(generate())  # type: ignore[method-assign]

    @app.get("/healthz", tags=["operations"])
    async def health() -> dict[str, str]:
        """200 while the process runs, however busy it is."""
        return {"status": "ok"}

    @app.get("/metrics", tags=["operations"], response_class=PlainTextResponse)
    async def metrics() -> Response:
        """Prometheus metrics, with queue time apart from compute time."""
        return Response(generate_latest(runtime.metrics.registry), media_type=CONTENT_TYPE_LATEST)

    return app
