"""Looking inside a policy: its ranges, what its actions are worth, and where two differ."""
