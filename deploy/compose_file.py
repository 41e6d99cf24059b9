"""The compose file's services, read as compose reads them. `make check-deploy` holds the two readings together."""

import re
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from dotenv import dotenv_values

ROOT = Path(__file__).parents[1]
INNERMOST_VARIABLE = re.compile(r"\$\{(\w+):([?+-])([^{}]*)\}")


def generate_secrets(folder: Path) -> dict[str, str]:
    subprocess.run(["sh", ROOT / "deploy/secrets.sh", "compose"], cwd=folder, check=True)
    return {name: value or "" for name, value in dotenv_values(folder / ".env").items()}


def interpolate(node: Any, variables: Mapping[str, str]) -> Any:
    def value(match: re.Match[str]) -> str:
        given = variables.get(match[1], "")
        return {"?": given, "-": given or match[3], "+": given and match[3]}[match[2]]

    if isinstance(node, dict):
        return {key: interpolate(each, variables) for key, each in node.items()}
    if isinstance(node, list):
        return [interpolate(each, variables) for each in node]
    while isinstance(node, str) and INNERMOST_VARIABLE.search(node):
        node = INNERMOST_VARIABLE.sub(value, node)
    return node


def compose_services(**variables: str) -> dict[str, dict[str, Any]]:
    """`variables` stand for the lines of .env."""
    services = _with_includes(ROOT / "docker-compose.yml", variables)
    for name, service in services.items():
        base = services[service["extends"]["service"]] if "extends" in service else service
        named = base["environment"] | service["environment"]
        values = {key: variables.get(key) if value is None else value for key, value in named.items()}
        services[name] = base | {"environment": {key: value for key, value in values.items() if value is not None}}
    return services


def _with_includes(file: Path, variables: Mapping[str, str]) -> dict[str, dict[str, Any]]:
    document = interpolate(yaml.safe_load(file.read_text()), variables)
    services: dict[str, dict[str, Any]] = document["services"]
    for included in document.get("include", []):
        services |= _with_includes(file.parent / included, variables)
    return services
