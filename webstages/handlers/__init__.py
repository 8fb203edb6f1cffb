"""All the I/O: sockets, clocks, threads, caches and logs."""
