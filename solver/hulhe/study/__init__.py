"""Tools for a player: reviews of recorded hands, reports over flops, and drills."""
