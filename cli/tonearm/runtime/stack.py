"""The gateway, any services and the database, put together in one process."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from typing import TYPE_CHECKING

from pydantic import SecretStr

from tonearm.runtime.importing import quick_imports
from tonearm.runtime.parts import part
from tonearm.runtime.postgres import EmbeddedPostgres
from tonearm_shared.settings import Settings

if TYPE_CHECKING:
    from fastapi import FastAPI


@contextmanager
def with_database(settings: Settings) -> Iterator[Settings]:
    """The settings with a database: the user's own, or else the embedded one, which runs meanwhile."""
    if settings.database_url:
        yield settings
    else:
        with (postgres := EmbeddedPostgres(settings.home)).running() as url:
            yield settings.model_copy(update={"database_url": SecretStr(url), "database_folder": postgres.folder})


@contextmanager
def assembled(
    settings: Settings, services: Iterable[str], *, gateway: bool, database: bool, public: bool = True
) -> Iterator["FastAPI"]:
    """The gateway's app with `services` inside it, or, with no gateway, the app of the one service."""
    with ExitStack() as stack:
        # The database and a decoder start while the services are imported.
        with ThreadPoolExecutor(1) as starter, quick_imports():
            started = starter.submit(stack.enter_context, with_database(settings)) if database else None
            from tonearm_shared.audio.decoder_pool import DecoderPool

            decoders = stack.enter_context(closing(DecoderPool(settings.stall_seconds)))
            decoders.warm()
            found = {name: part(name, "api").SERVICE for name in services}
            create_gateway = part("gateway", "app").create_gateway if gateway else None
        from threadpoolctl import threadpool_limits

        from tonearm_shared.runtime import Runtime
        from tonearm_shared.service import create_app

        runtime = stack.enter_context(Runtime(started.result() if started else settings, decoders))
        # Requests run side by side on the worker threads, so a library's own threads would only fight them.
        stack.enter_context(threadpool_limits(1))
        apps = {name: create_app(service, runtime, exposed=not gateway) for name, service in found.items()}
        yield create_gateway(runtime, apps, public=public) if create_gateway else next(iter(apps.values()))
