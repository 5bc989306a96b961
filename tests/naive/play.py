"""Values, best responses and CFR, by recursion over every board and every action."""

from collections import defaultdict
from functools import cache
from itertools import combinations
from math import comb

import numpy as np

from tests.naive.cards import deck, result


def walk(game, seat, opponent, decide, spot=None):
    """A seat's chips a hand, from the deal or from a `spot`: a round, board, pot and two ranges.

    A spot may end with a rake: the share of the pot that its winner pays, and the cap.
    `opponent(hand, board, history)` gives fold, call and raise probabilities, as a list or a dict.
    `decide(hands, board, history, values)` turns the seat's {action: [hand] values} into values.
    """
    cards = deck(game)
    rate, cap = spot[4] if spot and spot[4:] else (0, 0)
    hands = list(combinations(cards, game.hole_cards))
    apart = np.array([[set(a).isdisjoint(b) for b in hands] for a in hands], float)

    @cache
    def live(board):
        return np.array([set(hand).isdisjoint(board) for hand in hands])

    @cache
    def showdown(board):
        found = np.zeros_like(apart)
        for i, j in np.argwhere(apart * np.outer(live(board), live(board))):
            found[i, j] = result(game, hands[i], hands[j], board)
        return found

    def deal(round_, board, history, paid, reach):
        size, left = game.board_cards[round_], [card for card in cards if card not in board]
        total = 0
        for new in combinations(left, size):
            possible = reach * live(board + new)
            total += act(round_, board + new, history, "", paid, possible) * live(board + new)
        return total / comb(len(left) - 2 * game.hole_cards, size)

    def act(round_, board, history, within, paid, reach):
        actor = (game.first_seats[round_] + len(within)) % 2
        if within.endswith("f"):
            pot = 2 * min(paid)
            won = pot - min(rate * pot, cap) if actor == seat else 0
            return (won - pot / 2) * (apart @ reach)
        if len(within) > 1 and within.endswith("c"):
            if round_ + 1 < len(game.caps):
                return deal(round_ + 1, board, history + within + "/", paid, reach)
            shares, pot = (showdown(tuple(sorted(board))) + apart) / 2, sum(paid)
            return (shares * (pot - min(rate * pot, cap)) - apart * pot / 2) @ reach
        legal = (
            "f" * (paid[actor] < max(paid)) + "c" + "r" * (within.count("r") < game.caps[round_])
        )
        action_probs = np.ones((len(hands), 3))
        if actor != seat:
            for i in np.flatnonzero(live(board)):
                answer = opponent("".join(hands[i]), "".join(board), history + within)
                action_probs[i] = list(answer.values()) if isinstance(answer, dict) else answer
        values = {}
        for action in legal:
            after = list(paid)
            if action != "f":
                after[actor] = max(paid) + game.raise_sizes[round_] * (action == "r")
            onward = reach * action_probs[:, "fcr".index(action)]
            values[action] = act(round_, board, history, within + action, after, onward)
        if actor != seat:
            return sum(values.values())
        names = ["".join(hand) if ok else None for hand, ok in zip(hands, live(board), strict=True)]
        return decide(names, "".join(board), history + within, values)

    if spot is None:
        return deal(0, (), "", list(game.blinds), np.ones(len(hands))).sum() / apart.sum()
    round_, board, pot, ranges = spot[:4]
    own, theirs = (
        live(board) * [ranges[one].get(frozenset(hand), 0) for hand in hands]
        for one in (seat, 1 - seat)
    )
    return own @ act(round_, board, "", "", [pot / 2] * 2, theirs) / (own @ apart @ theirs)


def _best(_hands, _board, _history, values):
    return np.max(list(values.values()), axis=0)


def _following(own):
    def decide(hands, board, history, values):
        answers = [own(hand, board, history) if hand else [0, 0, 0] for hand in hands]
        action_probs = np.array([list(a.values()) if isinstance(a, dict) else a for a in answers])
        return sum(action_probs[:, "fcr".index(action)] * one for action, one in values.items())

    return decide


def best_responses(game, ask, from_round=0, spot=None):
    """By seat, what a player wins who plays as `ask` does before some round, and best from it."""

    def decide(hands, board, history, values):
        choose = _best if history.count("/") >= from_round else _following(ask)
        return choose(hands, board, history, values)

    return [walk(game, seat, ask, decide, spot) for seat in (0, 1)]


def forced_responses(game, ask, model, trust):
    """By seat, the most that a player wins who at each decision may have to play as `model`."""

    def decide(*place):
        return trust * _following(model)(*place) + (1 - trust) * _best(*place)

    return [walk(game, seat, ask, decide) for seat in (0, 1)]


def values(game, own, opponent, spot=None):
    return [walk(game, seat, opponent, _following(own), spot) for seat in (0, 1)]


def _updated(method, regret, gain, t):
    """The new regrets and what the next strategy follows, each as its paper writes it."""

    def discount(t, alpha):
        return t**alpha / (t**alpha + 1) if t else 1  # the regrets given at the start are kept

    if method in ("dcfr+", "pdcfr+"):
        alpha = 1.5 if method == "dcfr+" else 2.3
        new = np.maximum(regret * discount(t - 1, alpha) + gain, 0)
        return new, new if method == "dcfr+" else new * discount(t, alpha) + gain
    total = regret + gain
    new = {
        "cfr": total,
        "cfr+": np.maximum(total, 0),
        "pcfr+": np.maximum(total, 0),
        "linear": total * t / (t + 1),
        "dcfr": np.where(total > 0, total * discount(t, 1.5), total / 2),
    }[method]
    return new, new + gain if method == "pcfr+" else new


def cfr(game, method, iterations, key, regret):
    """The average strategy of alternating CFR, as a function.

    `key` names a question's information set, and `regret` holds each one's starting regrets.
    """
    predicted, average = {}, defaultdict(lambda: np.zeros(3))
    legal, reached = {}, {}

    def note_legal(hands, board, history, values):
        legal[history] = np.array([action in values for action in "fcr"], float)
        return _best(hands, board, history, values)

    for seat in (0, 1):
        walk(game, seat, lambda *_: [0, 1, 0], note_legal)

    def current(hand, board, history):
        at = key(hand, board, history)
        positive = np.maximum(predicted.get(at, regret[at]), 0)
        return (
            positive / positive.sum() if positive.any() else legal[history] / legal[history].sum()
        )

    def averaged(hand, board, history):
        action_probs = current(hand, board, history)
        earlier = [
            value
            for (cards, seen, betting), value in reached.get(hand, {}).items()
            if board.startswith(seen) and history.startswith(betting)
        ]
        reach = min(earlier, default=1.0)
        for action, chance in zip("fcr", action_probs, strict=True):
            reached.setdefault(hand, {})[hand, board, history + action] = reach * chance
        weight = {"cfr": 1, "cfr+": t, "linear": t, "dcfr+": t**4, "pdcfr+": t**5}.get(
            method, t * t
        )
        average[key(hand, board, history)] += weight * reach * action_probs
        return action_probs

    def learn(hands, board, history, values):
        expected = _following(current)(hands, board, history, values)
        for i, hand in enumerate(hands):
            for action, value in values.items() if hand else ():
                gains[key(hand, board, history)]["fcr".index(action)] += value[i] - expected[i]
        return expected

    for t in range(1, iterations + 1):
        for seat in (0, 1):
            gains = defaultdict(lambda: np.zeros(3))
            reached.clear()
            walk(game, seat, averaged, learn)
            for at, gain in gains.items():
                regret[at], predicted[at] = _updated(method, regret[at], gain, t)

    def play(*question):
        weights = average[key(*question)]
        return weights / weights.sum() if weights.any() else [0, 1, 0]

    return play
