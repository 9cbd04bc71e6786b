"""What every duel must keep to, and how a breach is reported."""
