"""The kernel for whole games, with betting sequences in the lanes."""
