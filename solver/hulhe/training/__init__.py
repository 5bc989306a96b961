"""From a recipe to a strategy: the methods, their plans, the loop and checkpoints."""
