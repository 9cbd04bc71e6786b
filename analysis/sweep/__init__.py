"""Many duels over a grid of sheets and house rules."""
