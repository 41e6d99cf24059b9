"""Section boundaries, labels and functions."""
