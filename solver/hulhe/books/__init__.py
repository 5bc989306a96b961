"""Flop books: the play of the first two rounds, solved once for every flop."""
