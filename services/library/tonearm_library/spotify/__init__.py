"""The library in the terms of Spotify's Web API."""
