"""Logs as JSON lines on standard error, from Tonearm and its libraries alike."""

import logging
import sys

import structlog

from tonearm_shared.contract.registry import SERVICES


def configure_logs(level: str) -> None:
    common: list[structlog.typing.Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.stdlib.add_log_level,
        structlog.processors.TimeStamper("iso"),
        structlog.processors.format_exc_info,
    ]
    structlog.configure(
        processors=[structlog.stdlib.filter_by_level, *common, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
    )
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(processor=structlog.processors.JSONRenderer(), foreign_pre_chain=common)
    )
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    for part in ("shared", "gateway", *SERVICES):
        logging.getLogger(f"tonearm_{part}").setLevel(level.upper())
    logging.getLogger("stamina").setLevel(logging.ERROR)  # whoever gives up logs the cause, once
    logging.captureWarnings(True)
