"""Genre and tags from the sound of a recording."""
