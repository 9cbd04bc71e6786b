"""The greedy bot of Heroic Dueling."""
