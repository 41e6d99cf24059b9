"""Landmark fingerprints: pure functions from samples to peaks, votes, evidence and cues."""
