"""Failures that the command reports in one line."""


class CommandError(Exception):
    """Its message names the cause and says what to do."""
