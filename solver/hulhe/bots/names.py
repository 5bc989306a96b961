"""The built-in bots, by name."""

#: Each is a class, as module:Class, or the fixed player that plays the same.
BOTS = {
    "tight-passive": "hulhe.bots.tight_passive:TightPassive",
    "loose-passive": "always-call",
    "loose-aggressive": "always-raise",
    "tight-aggressive": "hulhe.bots.tight_aggressive:TightAggressive",
    "random": "uniform",
    "safe": "hulhe.bots.safe:Safe",
    "professional": "hulhe.bots.professional:Professional",
    "pot-odds": "hulhe.bots.pot_odds:PotOdds",
    "bayesian": "hulhe.bots.bayesian:Bayesian",
    "loki": "hulhe.bots.loki:Loki",
    "loki-plain": "hulhe.bots.loki:PlainLoki",
    "poki": "hulhe.bots.poki:Poki",
    "miximax": "hulhe.bots.miximax:Miximax",
    "miximix": "hulhe.bots.miximax:Miximix",
    "q-learner": "hulhe.bots.q_learner:QLearner",
    "adaptive": "hulhe.bots.adaptive:Adaptive",
}
