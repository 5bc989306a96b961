"""Counterfactual regret minimisation: regret rules, and the solvers that use them."""
