"""What one seat sees of a duel."""
