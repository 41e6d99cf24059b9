"""Songs, their recordings and the films that they are heard in, kept in PostgreSQL."""
