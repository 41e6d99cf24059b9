import json
import subprocess
import sys

import pytest

LOGGING = """
import logging, sys
from tonearm_shared.logs import configure_logs
configure_logs(sys.argv[1])
logging.getLogger("tonearm_library.vectors").info("news")
logging.getLogger("tonearm_library.vectors").warning("worry")
"""


@pytest.mark.parametrize(("level", "events"), [("info", ["news", "worry"]), ("error", [])])
def test_the_level_holds_for_a_services_own_lines(level, events):
    done = subprocess.run([sys.executable, "-c", LOGGING, level], capture_output=True, text=True, check=True)
    assert [json.loads(line)["event"] for line in done.stderr.splitlines()] == events
