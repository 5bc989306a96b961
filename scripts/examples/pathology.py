"""An abstraction pathology in Leduc hold'em (Waugh, Schnizlein, Bowling and Szafron 2009).

Finer buckets never lose value inside the abstract game. Yet the equilibrium of the finer game can
be more exploitable in the real one. This prints seat 0's figures for each pair of abstractions.
"""

from itertools import permutations

import hulhe

#: The ranks that a player can tell apart before the board. A dot parts two buckets.
BUCKETINGS = ["QKA", "Q.KA", "QK.A", "Q.K.A"]


def keys(bucketing):
    groups = enumerate(bucketing.split("."))
    return {"buckets": {rank: bucket for bucket, ranks in groups for rank in ranks}}


def is_finer(one, other):
    return all(any(part in whole for whole in other.split(".")) for part in one.split("."))


game = hulhe.Game.load("leduc")
game_value = hulhe.solve(game=game, method="lp").info()["lp_value_chips"]
value, loss = {}, {}
print(f"{'Seat 0':<8}{'Seat 1':<8}{'Abstract value':>16}{'Seat 0 can lose, mbb/g':>25}")
for own in BUCKETINGS:
    for other in BUCKETINGS:
        recipe = hulhe.Recipe(game, [{"seat0": keys(own), "seat1": keys(other)}, {}])
        strategy = hulhe.solve(recipe, method="lp")
        value[own, other] = strategy.info()["lp_value_chips"]
        worst = -hulhe.exploitability(strategy).best_response_chips[1]
        loss[own, other] = game.to_mbb(game_value - worst)
        print(f"{own:<8}{other:<8}{value[own, other]:>16.6f}{loss[own, other]:>25.1f}")

refinements = [pair for pair in permutations(BUCKETINGS, 2) if is_finer(*pair)]
steps = [((fine, same), (coarse, same)) for fine, coarse in refinements for same in BUCKETINGS]
steps += [(finer[::-1], coarser[::-1]) for finer, coarser in steps]
pathologies = [(finer, coarser) for finer, coarser in steps if loss[finer] > loss[coarser] + 1]
for finer, coarser in pathologies:
    print(f"{' v '.join(finer)} is finer than {' v '.join(coarser)}, and yet more exploitable.")

assert all(value[f, o] > value[c, o] - 1e-7 for f, c in refinements for o in BUCKETINGS)
# Against an opponent with no abstraction, finer buckets cannot do worse.
assert pathologies and all(finer[1] != "Q.K.A" for finer, _ in pathologies)
