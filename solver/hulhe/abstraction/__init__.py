"""Making a game smaller: recipes, card buckets and betting abstraction."""
