"""Running one call: its deadlines, its waits, and the handler for each effect."""
