"""The search behind `check`. `duellog.testing` has its public names."""
