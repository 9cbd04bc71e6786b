"""Cepheus Engine and Traveller characters."""
