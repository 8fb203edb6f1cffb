"""Tables: from their rules (drawn lines) where they have them, else from how their words line up.

`finding` tries the surest kind first: a full grid (`ruled`). Then it takes the regions that may
hold a table, and reads each by its `columns` and rows (`aligned`).
"""
