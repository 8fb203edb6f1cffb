"""The stages of WebFetch. `default.py` puts them together.

`load.py` turns a URL into a page, inside the loop of `redirects.py` and the cache of `cache.py`.
`truncate.py` selects from the page by mode, and `answer.py` asks the model if there is one.
`rules.py`, `robots.py` and `site_text.py` have the optional stages.
"""
