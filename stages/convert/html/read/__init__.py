"""From a parsed page to a tree of the blocks that a visitor can see."""
