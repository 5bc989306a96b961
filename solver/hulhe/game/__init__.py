"""The rules: game definitions, the built-in games and the betting tree."""
