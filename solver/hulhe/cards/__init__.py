"""Cards: their names, decks and hands, ranking, and suit symmetry."""
