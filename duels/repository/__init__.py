"""Streams of steps, loaded and saved."""
