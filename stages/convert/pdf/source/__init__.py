"""All that is asked of PDFium. It comes out as the plain values of `values.py`."""
