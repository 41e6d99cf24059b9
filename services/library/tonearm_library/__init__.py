"""The library: tracks with their analyses, and the ways to find them again."""
