"""The stores that keep pages between calls. `policies.cache` sets their lifetime and bounds.

`memory` serves one process. `shared` writes entries as JSON into Redis or a SQLite file, and any
failure there is a miss.
"""
