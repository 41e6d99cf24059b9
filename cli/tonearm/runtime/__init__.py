"""Running Tonearm: the server, the embedded PostgreSQL, backups and restores."""
