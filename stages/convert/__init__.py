"""From the bytes of a response to a `Document`.

`default` lists the formats, and the first that accepts a `Body` reads it. Each format is one module
or folder: `html`, `pdf`, `office`, `feed` and `text`. They share `body`, `detect` (which format a
body has), `decoding` (bytes to text) and `fields` (title, metadata and links). Feeds and books hold
HTML, so they may use `html`, which knows no other format. `gzip_file` stands in front of them all.
"""
