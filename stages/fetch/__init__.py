"""The stages of WebFetch."""
