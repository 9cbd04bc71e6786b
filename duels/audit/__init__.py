"""Checks a log against its hashes, its rules and its seeds."""
