"""Rendering a page whose scripts make its content.

`browser.render` (`stage.py`) wraps `convert`. Where the plain reply looks unfilled it yields
`Render` (`effect.py`), and converts the rendered tree. The browser has no network: `requests.py`
decides each request that the page makes, and loads it through the pipeline, under all its rules.
"""
