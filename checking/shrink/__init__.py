"""Cuts a failing duel down: fewest fighters, then fewest steps, then plainest."""
