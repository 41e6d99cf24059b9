"""The gateway: one address for every service."""
