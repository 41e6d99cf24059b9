"""Signal processing as pure functions on arrays, with time on the first axis."""
