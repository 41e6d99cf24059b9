"""The published method, which serving does not import."""
