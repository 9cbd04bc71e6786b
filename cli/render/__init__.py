"""The library's results as lines of text."""
