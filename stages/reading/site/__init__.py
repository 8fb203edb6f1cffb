"""The mode `site`: a short walk of a site, for the passages that answer a prompt."""
