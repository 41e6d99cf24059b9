"""`tonearm serve`."""

import signal
import socket
import sys
from pathlib import Path

import uvicorn

from tonearm.errors import CommandError
from tonearm.runtime.stack import assembled
from tonearm_shared.contract.registry import SERVICES
from tonearm_shared.http.access import accepted_keys, is_loopback
from tonearm_shared.logs import configure_logs
from tonearm_shared.settings import Settings

KEEP_ALIVE_SECONDS = 75  # longer than a load balancer's, which then is the one to close a connection


class Server(uvicorn.Server):
    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        if self.started and sockets:
            host, port = sockets[0].getsockname()[:2]
            url = f"{'https' if self.config.is_ssl else 'http'}://{f'[{host}]' if ':' in host else host}:{port}"
            print(f"Tonearm is ready at {url} (the API is described at {url}/docs)", flush=True)


def bind(host: str, port: int) -> socket.socket:
    """Bound before the slow start so that a taken port shows at once, but not listening until all is loaded."""
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, proto=socket.IPPROTO_TCP)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except OSError as error:
        raise CommandError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --host or --port."
        ) from error
    return listener


def serve(settings: Settings, service: str | None, host: str, port: int, cert: Path | None, key: Path | None) -> None:
    gateway = service in (None, "gateway")
    if not (is_loopback(host) or settings.open or accepted_keys(settings, is_gateway=gateway)):
        raise CommandError(f"Anyone who reaches {host} could use this server. Set TONEARM_API_KEYS, or pass --open.")
    if key and not cert:
        raise CommandError("--tls-key needs --tls-cert.")
    if service is None:
        names = [name for name in SERVICES if name not in settings.service_urls]
    else:
        names = [] if gateway else [service]
    has_tables = any(SERVICES[name].tables for name in names)
    configure_logs(settings.log_level)
    # uvicorn drains on SIGTERM and then raises it again, which must still let the database stop.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # a closed terminal, unless under nohup
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
    with (
        bind(host, port) as listener,
        assembled(settings, names, gateway=gateway, database=service is None or has_tables) as app,
    ):
        config = uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            server_header=False,
            ws="none",
            lifespan="on",
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=round(max(settings.deadline_seconds, settings.job_deadline_seconds)),
            ssl_certfile=cert,
            ssl_keyfile=key,
        )
        try:
            config.load()
        except OSError as error:
            raise CommandError(f"The TLS certificate or key cannot be used: {error}. Give both as PEM.") from error
        server = Server(config)
        server.run([listener])
        if not server.started:
            raise CommandError("The server did not start. The log above has the cause.")
