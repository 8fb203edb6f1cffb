"""The rules, one family a file. `read/rulebook.py` puts them in order."""
