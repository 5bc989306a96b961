"""Solvers: the CFR family, CFR against a best response, and the sequence-form LP."""
