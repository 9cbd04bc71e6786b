"""What is public, which forks are private, and what each seat sees. docs/dice.md has the rules."""
