"""Choosing a page's main content among its blocks."""
