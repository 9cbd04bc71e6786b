"""Old-school stat blocks."""
