"""A stored duel's luck, choices and mistakes."""
