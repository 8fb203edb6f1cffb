"""The reading modes: each chooses what of a loaded page to show, within a budget of characters.

A mode has one module: `page`, `section`, `outline`, `excerpts`, `find` and `links`. `modes` makes
stages of them. They share `passages` (splitting and quoting), `ranking` (scoring against a prompt),
`literal` (phrase search), `json_text` (positions in JSON), `fragments` (from a URL's fragment to a
place) and `citations` (from a place to a URL). All work on offsets into the page's own text.
"""
