"""Writing tags: what to write, how each format holds it, and the checks that nothing else changes."""
