"""The legal moves of Swashbuckler, and what each one does."""
