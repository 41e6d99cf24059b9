"""The `tonearm` command and the Python client."""
