"""Work in a child process, within limits."""
