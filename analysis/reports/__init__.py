"""What analysis returns, and the same as words, CSV and SVG."""
