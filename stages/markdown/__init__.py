"""Markdown syntax: writing it, and scanning its blocks and links."""
