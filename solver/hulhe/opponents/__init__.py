"""Statistics and predictors of a player."""
