"""The built-in bots, by name."""

from hulhe.strategy.names import SEARCH_PLAYERS

#: Each is a class, as module:Class, or the fixed player that plays the same.
CLASSIC_BOTS = {
    "tight-passive": "hulhe.bots.classic.tight_passive:TightPassive",
    "loose-passive": "always-call",
    "loose-aggressive": "always-raise",
    "tight-aggressive": "hulhe.bots.classic.tight_aggressive:TightAggressive",
    "random": "uniform",
    "safe": "hulhe.bots.classic.safe:Safe",
    "professional": "hulhe.bots.classic.professional:Professional",
    "pot-odds": "hulhe.bots.classic.pot_odds:PotOdds",
    "bayesian": "hulhe.bots.classic.bayesian:Bayesian",
    "loki": "hulhe.bots.classic.loki:Loki",
    "loki-plain": "hulhe.bots.classic.loki:PlainLoki",
    "poki": "hulhe.bots.classic.poki:Poki",
    "miximax": "hulhe.bots.classic.miximax:Miximax",
    "miximix": "hulhe.bots.classic.miximax:Miximix",
    "q-learner": "hulhe.bots.classic.q_learner:QLearner",
}
BOTS = {**SEARCH_PLAYERS, **CLASSIC_BOTS, "adaptive": "hulhe.bots.adaptive:Adaptive"}
