"""From words to `lines`, and from lines to `paragraphs`, lists, code and `headings`.

`running` finds the headers and footers that pages repeat. `markers` tells bullets, numbers and
captions from other words.
"""
