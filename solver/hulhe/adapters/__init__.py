"""Our bots in other programs, and theirs in ours: ACPC, OpenSpiel, RLCard and PettingZoo."""
