"""A typed client for the HTTP API. Its answers are the services' own schemas."""

from tonearm.client.api import Client
from tonearm.client.connection import ApiError
from tonearm_shared.contract.analysis import Analysis

__all__ = ["Analysis", "ApiError", "Client"]
