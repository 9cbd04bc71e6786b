"""Files out, and jsonl in."""
