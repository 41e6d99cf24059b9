"""Everything that only `tonearm train liveness` and `tonearm evaluate liveness` need."""
