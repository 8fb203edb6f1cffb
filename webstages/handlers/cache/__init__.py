"""The stores that keep pages between calls."""
