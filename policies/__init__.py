"""Each built-in rule set's greedy bot. A `RuleSet` carries its own, so these lie below `analysis`."""
