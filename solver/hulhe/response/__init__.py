"""Best responses, exploitability, and the value of one strategy against another."""
