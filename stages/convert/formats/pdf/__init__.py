"""PDF. It is read in a child process, so importing this folder loads nothing."""
