"""Sections, beats, tempo, key and loudness."""
