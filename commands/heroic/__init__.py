"""The legal moves of Heroic Dueling, and what each one does."""
