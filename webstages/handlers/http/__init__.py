"""DNS, sockets, TLS and HTTP."""
