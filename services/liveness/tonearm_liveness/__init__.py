"""Tells live recordings from studio ones, by title, by Spotify's features and by sound."""
