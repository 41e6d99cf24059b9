"""Work on whole folders: finding files, remembering what is done, and writing tags."""
