"""Text in: lines of the notation, `.duel` files and sheet files."""
