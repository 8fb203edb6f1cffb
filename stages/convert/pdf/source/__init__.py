"""All that is asked of PDFium. It comes out as the plain values of `values.py`.

`file` opens the document and its pages through `library`. A page's `characters` are grouped into
`words`, each with its style and direction (`directions`, `bidi`). `drawings` and
`annotations` add its lines, links and form values, and `marks` reads ticks and strike-throughs.
"""
