"""The commands: their options, and one call of the library each."""
