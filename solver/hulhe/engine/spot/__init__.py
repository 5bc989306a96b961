"""The kernel for one spot, with hands in the lanes."""
