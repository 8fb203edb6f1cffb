"""From a page's elements to a small tree of the blocks that a visitor can see.

`reader.py` walks the elements once, and builds the `Node`s of `tree.py`. Plain tags mean what
`vocabulary.py` says. Any other element goes through the rules that `rules.py` finds for it. They
add to the tree through a `Builder`, and look at other elements through a `BoundedDom`.
"""
