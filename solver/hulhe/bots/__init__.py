"""The built-in bots, and finding a bot by its name."""
