"""Slow restatements of the definitions. They read a game's rules and share no code with hulhe."""
