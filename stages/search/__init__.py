"""The stages of WebSearch, and the providers.

`default` has the pipeline: it checks the query, asks a provider, holds the hits to the domain
filter and the query's `operators`, cuts each snippet to the part that matches (`snippets`), and
may `read` the first hits. A provider only writes a request and reads a reply (`provider`).
"""
