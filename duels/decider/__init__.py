"""A whole duel's state, `decide` and `evolve`, around the rule set's own. It is pure: no store, no clock."""
