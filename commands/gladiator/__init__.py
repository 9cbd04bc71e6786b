"""The legal moves of the gladiator card duel, and what each one does."""
