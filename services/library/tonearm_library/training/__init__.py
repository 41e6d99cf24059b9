"""Measuring how well copies are found. The library has no weights to train."""
