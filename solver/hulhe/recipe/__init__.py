"""Recipes: what to solve and how, from TOML or from Python."""
