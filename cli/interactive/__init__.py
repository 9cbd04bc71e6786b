"""The parts that ask and wait: `play`, `new` by questions, and `replay --step`."""
