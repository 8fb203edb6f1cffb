"""The stages of WebSearch, and the providers."""
