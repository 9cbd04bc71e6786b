"""What follows the whole store, in the order of its sequence numbers."""
