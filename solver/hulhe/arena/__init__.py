"""Matches between bots, and the estimators that score them."""
