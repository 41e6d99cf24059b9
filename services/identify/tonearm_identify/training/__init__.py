"""Making degraded queries from music, to fit the verifier and to measure both methods."""
