"""The stores that keep pages between calls. `policies.cache` sets their lifetime and bounds.

A shared store holds entries as `entry_format` writes them, and any failure of it is a miss.
"""
