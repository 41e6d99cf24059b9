"""Fitting and scoring charts. Nothing here is imported while serving."""
