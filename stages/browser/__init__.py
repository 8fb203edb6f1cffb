"""Rendering a page whose scripts make its content."""
