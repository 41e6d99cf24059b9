"""Settings, each read from the environment variable `TONEARM_<NAME>`."""

import os
from pathlib import Path
from typing import Annotated, Literal

import platformdirs
from pydantic import BeforeValidator, Field, PositiveFloat, PositiveInt, SecretStr
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from tonearm_shared.contract.registry import SERVICES
from tonearm_shared.cpus import available_cpus

MB = 1_000_000
HOUR_SECONDS = 3600


def default_home() -> Path:
    # Root's PostgreSQL runs as `nobody`, who cannot enter /root.
    return Path("/var/lib/tonearm") if os.geteuid() == 0 else platformdirs.user_data_path("tonearm")


def service_urls() -> dict[str, str]:
    """Of the services that run in other processes."""
    return {name: url for name in SERVICES if (url := os.environ.get(f"TONEARM_{name.upper()}_URL"))}


def split_commas(value: object) -> object:
    return [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value


def ordinal(value: object) -> object:
    """A StatefulSet's pod, such as `identify-2`, stands for its number."""
    return value.rpartition("-")[2] if isinstance(value, str) and value[:1].isalpha() else value


Keys = Annotated[list[SecretStr], NoDecode, BeforeValidator(split_commas)]
Names = Annotated[list[str], NoDecode, BeforeValidator(split_commas)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="TONEARM_", env_ignore_empty=True, hide_input_in_errors=True)

    home: Path = Field(default_factory=default_home)
    model_dir: Path | None = None
    database_url: SecretStr | None = None
    database_folder: Path | None = None  # of a database on this machine, whose disk is kept from filling up
    migrate: bool = True
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    service_urls: dict[str, str] = Field(default_factory=service_urls)

    shards: PositiveInt = 1  # of the fingerprint index
    shard: Annotated[int, BeforeValidator(ordinal)] = Field(default=0, ge=0)
    shard_url: Names = []  # one with `{shard}` in it, or one for each

    api_keys: Keys = []
    read_keys: Keys = []
    service_token: SecretStr | None = None
    rate_limit: PositiveInt = 1200  # requests a minute, for each key
    allowed_hosts: Names = []
    open: bool = False
    open_identisound: bool = False

    threads: PositiveInt = Field(default_factory=available_cpus)
    queue_per_thread: PositiveInt = 8
    max_uploads: PositiveInt = 256  # that are arriving at once
    min_upload_rate: PositiveInt = 4000  # bytes a second
    deadline_seconds: PositiveFloat = 300
    stall_seconds: PositiveFloat = 60  # of an upload or a decoder that makes no progress

    max_bytes: PositiveInt = 2200 * MB  # an hour of 24-bit 96 kHz stereo
    max_seconds: PositiveFloat = HOUR_SECONDS
    max_channels: PositiveInt = 32
    max_sample_rate: PositiveInt = 768_000
    max_rows: PositiveInt = 200_000
    max_table_bytes: PositiveInt = 64 * MB

    job_workers: int = Field(default=1, ge=0)
    job_max_bytes: PositiveInt = 16_000 * MB
    job_max_seconds: PositiveFloat = 4 * HOUR_SECONDS
    job_deadline_seconds: PositiveFloat = HOUR_SECONDS
    job_heartbeat_seconds: PositiveFloat = 30
    job_expiry_seconds: PositiveFloat = 7 * 24 * HOUR_SECONDS
    max_queued_jobs: PositiveInt = 1000

    @property
    def models(self) -> Path:
        """Where the user's own models are trained to and served from."""
        return self.model_dir or self.home / "models"
