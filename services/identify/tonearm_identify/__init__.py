"""Song identification, and the catalog of songs and films behind it."""
