"""Words: how a prompt is compared with a text. This package imports no other of `stages/`.

`fold` reduces both to forms that compare equal, and knows which scripts have no spaces. `lists`
has the stop words and synonyms. `bm25` turns counts of terms into scores, and `absent` names the
words of a prompt that a text lacks. A ranker chooses its own stems and weights from these parts.
"""
