"""Running the deployment tools."""

import os
import subprocess

from deploy.compose_file import ROOT

TIMEOUTS = {"UV_HTTP_TIMEOUT": "300", "PIP_DEFAULT_TIMEOUT": "300"}  # seconds; a cold package mirror is slow


def attempt(*command, stdin=None, **variables):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("TONEARM_", "MAKE"))}
    words = list(map(str, command))
    return subprocess.run(words, input=stdin, env=inherited | variables, cwd=ROOT, capture_output=True, text=True)


def output(*command, **options):
    result = attempt(*command, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout
