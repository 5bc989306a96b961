"""Shows how exploitability falls with the number of buckets, in Leduc with a larger deck."""

import hulhe

game = hulhe.Game.load("leduc").replace(ranks=13, name="leduc-13")
# One dict for each round, with the keys of a recipe file. The first round is not abstracted.
recipe = hulhe.Recipe(game, [{}, {"cards": "ehs", "buckets": 2}], method="dcfr", iterations=300)

records = []  # pandas.DataFrame(records) makes a table of these
for buckets in (2, 4, 8, 16):
    strategy = hulhe.solve(recipe.replace_round(1, buckets=buckets))
    records.append({"buckets": buckets, "mbb": hulhe.exploitability(strategy).mbb})
    print(f"{buckets:>3} buckets: {records[-1]['mbb']:6.1f} mbb/g in the real game")

assert records[-1]["mbb"] < records[0]["mbb"] / 4
