"""From words to lines, paragraphs, lists, code and headings."""
