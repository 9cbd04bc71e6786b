"""Reads fighters as books print them."""
