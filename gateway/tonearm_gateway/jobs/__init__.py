"""Long work that outlives a connection, and a server."""
