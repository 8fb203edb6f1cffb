"""The mode `site`: a short walk of a site, for the passages that answer a prompt.

It is a best-first crawl within a number of requests. In each round, `walk` loads a few lists of
pages (`discovery`), or else the best pages of the `frontier`, which ranks them by what their
`links` say of the prompt's terms (`question`). Then `stage` has the pages cut into passages, put
in order and shown (`findings`).
"""
