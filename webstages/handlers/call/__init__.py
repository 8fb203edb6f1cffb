"""Running one fetch or search: its deadlines, its waits, and the handler for each effect.

A `Web` keeps `Services`, and makes a `Call` for each request. A `Call` answers an effect with a
small program that yields `Wait` and `Invoke`, so one handler serves sync and async callers.
"""
