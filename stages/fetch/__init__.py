"""The stages of WebFetch. `default.py` puts them together.

`load.py` turns a URL into a page, inside the loop of `redirects.py` and the cache of `cache.py`.
`truncate.py` selects from the page by mode, and `answer.py` asks the model if there is one.
`host_lists.py`, `robots.py`, `audit.py` and `site_text.py` are optional stages.
"""
