"""Real servers, started on demand inside a private network."""
