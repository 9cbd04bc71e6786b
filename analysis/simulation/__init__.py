"""Duels played out in memory, and the chances that follow from them."""
