"""Vector kernels that pass reach down a tree of boards, and values up it."""
