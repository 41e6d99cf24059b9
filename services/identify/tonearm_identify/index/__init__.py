"""The fingerprint index: a cache of the recordings in PostgreSQL, in immutable blocks."""
