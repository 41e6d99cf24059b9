"""Training and evaluation of beats, bars, tempo and key."""
