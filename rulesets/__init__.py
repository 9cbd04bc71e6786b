"""The built-in rule sets, each put together from its parts in the other packages."""
