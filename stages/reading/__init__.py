"""Reading part of a long Markdown page: by offset, by outline, or by relevance."""
