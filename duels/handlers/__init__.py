"""Everything that adds to the log. Each handler loads, decides and appends."""
