"""From the blocks that the child found to a `Document`. This runs in the parent."""
