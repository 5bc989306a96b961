"""The sequence-form linear program, its solvers, and PsOpti."""
