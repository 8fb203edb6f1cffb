"""The stages of WebSearch, and the providers.

`default` has the pipeline: it checks the query, asks one provider, applies the domain filter to
the hits, and cuts each snippet to the part that matches (`snippets`). A provider only writes a
request and reads a reply (`provider`), so each service's module holds just its own format.
"""
