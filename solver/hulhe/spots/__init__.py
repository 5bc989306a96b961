"""Solving one spot: the rest of a hand, from a board and two ranges."""
