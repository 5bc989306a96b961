"""A bot that loads a strategy file, and departs from it against a player who never folds."""

import hulhe


class NoBluffs:
    def __init__(self, path="leduc.h5"):
        self.strategy = hulhe.load(path)
        self.game = self.strategy.game

    def act(self, view):
        play = self.strategy.ask(view.hand, view.board, view.history)
        is_weak = view.hand[0] == "Q" and view.board[:1] != "Q"
        if is_weak:  # a bluff cannot work, so its probability goes to the check or call
            return {"fold": play["fold"], "call": play["call"] + play["raise"]}
        return play


hulhe.solve(game="leduc").save("leduc.h5")

plain = hulhe.value("leduc.h5", "always-call", game="leduc").mbb
result = hulhe.match(NoBluffs, "always-call", game="leduc", hands=10_000, seed=1).players[0]
print(f"The equilibrium wins {plain:.0f} mbb/g from always-call. Without its bluffs:\n{result}")

assert result.mbb > plain
