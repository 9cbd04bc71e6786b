"""Random set-ups and duels."""
