"""What a position is worth, and which move is best there, for the search bot and the review."""
