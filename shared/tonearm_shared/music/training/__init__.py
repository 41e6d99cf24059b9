"""Trains the music detector."""
