"""What a page says of itself, apart from its text. These read the parser's elements.

`metadata` gives the author, dates and language: from `structured_data`, which is what the page
states for machines, or else from the `byline` that it shows by its headline. `outlinks`
lists its links, `paging` finds its next part, and `emptiness` says why it has no text.
`stated_facts` adds a price or a rating that only its structured data has.
"""
