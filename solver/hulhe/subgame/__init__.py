"""Spots: solving the rest of a hand from a flop, turn or river, for study or in play."""
