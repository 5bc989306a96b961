"""Finds the best response to a half-trained strategy, and checks what it wins."""

import hulhe

target = hulhe.solve(game="leduc", iterations=20)
response = hulhe.best_response(target)

# The response is an ordinary strategy: it can be asked, saved, or played in a match.
print("With a queen, facing a bet:")
print("  the target plays  ", target.ask("Qs", history="r"))
print("  the response plays", response.ask("Qs", history="r"))
values = hulhe.action_values(response, "Qs", history="r", against=target)
print("  since the actions are worth", values)

won, exploitability = hulhe.value(response, target).mbb, hulhe.exploitability(target).mbb
print(f"The response wins {won:.2f} mbb/g, and the exploitability is {exploitability:.2f}.")
assert abs(won - exploitability) < 0.01
