"""Each module takes a store from the schema before to the one that it is named for."""
