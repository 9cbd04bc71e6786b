"""The guided search: plain random duels, and more play from the rarest states that any has reached."""
