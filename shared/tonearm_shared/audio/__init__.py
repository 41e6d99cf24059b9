"""From a media file to mono PCM."""
