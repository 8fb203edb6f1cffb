"""Asking a model for a summary: the request, and the two built-in chat protocols."""
