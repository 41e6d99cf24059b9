"""The compose file's containers as plain processes on loopback, for tests and measurements without an engine."""

import json
import os
import random
import re
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import httpx

from deploy.compose_file import ROOT, compose_services, generate_secrets

PORTS = range(20_000, 30_000)  # below those of outgoing connections, one of which could take a restarting server's
PATIENCE_SECONDS = 180


def image_command() -> list[str]:
    return list(json.loads(re.findall(r"^CMD (.*)", (ROOT / "deploy/Dockerfile").read_text(), re.MULTILINE)[-1]))


def free_ports() -> Iterator[int]:
    for port in random.SystemRandom().sample(PORTS, len(PORTS)):
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        yield port


@dataclass
class Container:
    port: int
    log: Path
    command: list[str] = field(default_factory=list)
    environment: dict[str, str] = field(default_factory=dict)
    process: subprocess.Popen[bytes] = field(init=False)

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def start(self) -> None:
        with self.log.open("a") as log:
            self.process = subprocess.Popen(self.command, env=self.environment, stdout=log, stderr=log)

    def wait_until_ready(self) -> None:
        give_up = time.monotonic() + PATIENCE_SECONDS
        with httpx.Client(trust_env=False, timeout=PATIENCE_SECONDS) as client:
            while self.process.poll() is None and time.monotonic() < give_up:
                try:
                    if client.get(f"{self.url}/readyz").is_success:
                        return
                except httpx.ConnectError:
                    pass
                time.sleep(0.1)
        raise RuntimeError(f"{self.command} did not get ready:\n{self.log.read_text()}")

    def stop(self) -> int:
        self.process.terminate()
        return self.process.wait(PATIENCE_SECONDS)


class Stack:
    """Commands and settings are the compose file's and the Dockerfile's. Only addresses and folders differ."""

    def __init__(self, folder: Path, database_url: str, **variables: str) -> None:
        """`variables` stand for the lines of .env."""
        self.secrets = generate_secrets(folder)
        self._folder = folder
        self._services = compose_services(**self.secrets, **variables, TONEARM_DATABASE_URL=database_url)
        ports = free_ports()
        self.containers = {
            name: [
                Container(next(ports), folder / f"{name}_{number}.log")
                for number in range(int(service.get("deploy", {}).get("replicas", 1)))
            ]
            for name, service in self._services.items()
            if "build" in service and "restart" in service
        }
        for name, replicas in self.containers.items():
            for container in replicas:
                address = f"127.0.0.1 --port {container.port}"
                container.command = [word.replace("0.0.0.0", address) for word in image_command()]
                container.environment = self._environment(name, container.log.with_suffix(""))

    def _environment(self, name: str, home: Path) -> dict[str, str]:
        service = self._services[name]
        return {
            "PATH": f"{Path(sys.executable).parent}:{os.defpath}",
            "PYTHONPATH": os.environ.get("PYTHONPATH", ""),
            "PART": service["build"]["args"]["PART"],
            "TONEARM_HOME": str(home),
            "TONEARM_MODEL_DIR": str(self._folder / "models"),
            **{
                key: re.sub(r"http://([\w-]+):8000", self._urls, value) for key, value in service["environment"].items()
            },
        }

    def _urls(self, address: re.Match[str]) -> str:
        return ",".join(replica.url for replica in self.containers.get(address[1], []))

    def client(self, container: Container | None = None) -> httpx.Client:
        """For the gateway, or for one service behind it."""
        secret = self.secrets["TONEARM_SERVICE_TOKEN" if container else "TONEARM_API_KEYS"]
        url = (container or self.containers["gateway"][0]).url
        headers = {"Authorization": f"Bearer {secret}"}
        return httpx.Client(base_url=url, headers=headers, timeout=PATIENCE_SECONDS, trust_env=False)

    @contextmanager
    def running(self) -> Iterator["Stack"]:
        waits = [wait for name in self.containers for wait in self._services[name].get("depends_on", {}).items()]
        for step in {step for step, wanted in waits if wanted["condition"] == "service_completed_successfully"}:
            environment = self._environment(step, self._folder / step)
            subprocess.run(self._services[step]["command"], env=environment, check=True)
        everyone = [container for replicas in self.containers.values() for container in replicas]
        for container in everyone:
            container.start()
        try:
            for container in reversed(everyone):
                container.wait_until_ready()
            yield self
        finally:
            for container in everyone:
                container.stop()
