"""The spectra that rhythm, key and structure are found from."""
