"""Identisound's method: a support vector machine on the mean chroma of ten seconds."""
