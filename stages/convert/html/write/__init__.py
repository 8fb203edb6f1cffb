"""From blocks to Markdown."""
