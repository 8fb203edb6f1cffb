"""Words: folding, scripts, stop words and BM25."""
