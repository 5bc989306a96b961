"""Training every predictor on earlier hands, and scoring it on later ones."""

from pathlib import Path
from typing import Any

import numpy as np

from hulhe.game.catalog import GameLike, load_game
from hulhe.histories.reading import Sources, read_hands
from hulhe.histories.record import Hand, Skipped, composed
from hulhe.opponents.contexts import CALL
from hulhe.opponents.examples import Examples, Players, examples_of, in_time_order
from hulhe.opponents.features import FEATURES
from hulhe.opponents.hidden_cards import with_hidden_strengths
from hulhe.opponents.model import Model, require_holdem
from hulhe.opponents.predictors import ENSEMBLE, LEARNERS, QUOTED, fit_predictor
from hulhe.opponents.strength import fit_strength, predict_strength
from hulhe.parallel.workers import Workers
from hulhe.runtime.arguments import as_paths, as_progress, as_text
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError, positive_number, whole_number
from hulhe.runtime.imports import import_extra
from hulhe.runtime.memory import require_memory
from hulhe.runtime.progress import OnProgress, Progress, silent

CLASSES = ("fold", "check", "call", "bet")
ROUNDS = ("pre-flop", "flop", "turn", "river")

_FEWEST_DECISIONS = 50
_RECENT_DECISIONS = 10_000
#: For each action: its row, and the copies of it that scikit-learn makes.
_BYTES_AN_ACTION = 24 * len(FEATURES)


def model(
    *files: Sources,
    player: str | None = None,
    game: GameLike = "holdem",
    test: float = 0.2,
    seed: int = 0,
    threads: int | None = None,
    progress: OnProgress = silent,
) -> Model:
    """Train predictors of players' actions on hand histories, and score them on later hands.

    Args:
        *files: Files, archives or folders, or lists of them.
        player: Whose actions to predict. By default, everyone's.
        game: The rules of ACPC logs. It must have hold'em's cards.
        test: The share of the hands, the latest, that is kept for the model's `scores`.
        seed: The same seed gives the same model.
        threads: The most threads to train on. By default, one a core.
        progress: Called as each stage goes on.

    Returns:
        The trained model.

    Raises:
        HulheError: The hands are too few or would not fit in memory, nobody is called `player`,
            or the extra `models` is not installed.
        RunError: The installed scikit-learn keeps its trees in a form that hulhe misreads.
    """
    paths, progress = as_paths("files", files), as_progress(progress)
    player = None if player is None else composed(as_text("player", player))
    import_extra("sklearn.ensemble", "models")
    require_holdem(load_game(game, any_seats=True), "A model")
    seed = whole_number("seed", seed, 0, 2**32 - 1)
    if positive_number("test", test) >= 1:
        raise HulheError(f"test is {test}, but it is a share of the hands, such as 0.2.")
    with Workers(threads) as workers:
        limit = import_extra("threadpoolctl", "models").threadpool_limits(workers.threads)
    with limit:
        skipped: list[Skipped] = []
        played, players = _read(paths, player, game, skipped, progress), Players()
        examples = examples_of(played, player, players, progress)
        hands = np.unique(examples.hands)
        later = examples.hands >= hands[-max(1, round(test * len(hands)))] if len(hands) else hands
        if min(later.sum(), len(later) - later.sum()) < _FEWEST_DECISIONS:
            raise HulheError(
                f"{len(later):,} decisions are too few: training and scoring need at least "
                f"{_FEWEST_DECISIONS} each. Give more hands."
            )
        if np.isfinite(examples.strengths[~later]).sum() >= _FEWEST_DECISIONS:
            progress(Progress("Hidden cards"))
            examples = with_hidden_strengths(played, examples, seed)
        del played  # training needs the memory
        earlier, scored = examples.where(~later), examples.where(later)
        trained = _fit(players, earlier, seed, progress)
    trained.inputs = (*(path.absolute() for path in paths), game)
    trained.scores = {
        "player": player,
        "hands": len(hands),
        "skipped": len(skipped),
        "trained_on": len(earlier.choices),
        "scored_on": len(scored.choices),
        **_action_scores(trained, scored),
        "strength": _strength_scores(trained, earlier, scored),
    }
    return trained


def _read(
    files: list[Path],
    player: str | None,
    game: GameLike,
    skipped: list[Skipped],
    progress: OnProgress,
) -> list[Hand]:
    progress(Progress("Reading"))
    hands = in_time_order(read_hands(*files, game=game, on_skip=skipped.append))
    if not hands:
        reason = f" {skipped[0].message}" if skipped else ""
        raise HulheError(f"There are no limit hold'em hands to read.{reason}")
    if player is not None and not any(player in hand.players for hand in hands):
        raise HulheError(
            f"Nobody in these hands is called {player!r}. `hulhe histories` lists all."
        )
    actions = sum(len(hand.actions) for hand in hands if player in (None, *hand.players))
    require_memory(actions * _BYTES_AN_ACTION, "Training", "Give fewer hands, or one player.")
    return hands


def _with_strengths(examples: Examples) -> Examples:
    return examples.where(~np.isnan(examples.strengths))


def _fit(players: Players, examples: Examples, seed: int, progress: OnProgress) -> Model:
    fitted, strength = {}, None
    for done, name in enumerate(LEARNERS):
        progress(Progress("Training", done / (len(LEARNERS) + 1), name))
        fitted[name] = fit_predictor(name, examples.rows, examples.choices, seed)
    if len((known := _with_strengths(examples)).choices) >= _FEWEST_DECISIONS:
        strength = fit_strength(known, seed)
    rows, choices = examples.rows[-_RECENT_DECISIONS:], examples.choices[-_RECENT_DECISIONS:]
    guesses = {name: (QUOTED | fitted)[name].triples(rows).argmax(axis=1) for name in ENSEMBLE}
    accuracy = {name: max(float(np.mean(guesses[name] == choices)), 0.01) for name in ENSEMBLE}
    return Model(players, fitted, accuracy, strength, {})


def _action_scores(trained: Model, examples: Examples) -> dict[str, Any]:
    owes, rounds = (examples.rows[:, FEATURES.index(name)] for name in ("to_call", "round"))

    def classes(choices: Array) -> Array:
        return np.asarray(choices + (choices > CALL) + (choices == CALL) * (owes > 0))

    truth = classes(examples.choices)
    scores: dict[str, Any] = {key: {} for key in ("accuracy", "log_loss", "by_round", "confusion")}
    for name, predictor in trained.predictors().items():
        triples = predictor.triples(examples.rows).astype(float)
        guess = classes(triples.argmax(axis=1))
        scores["accuracy"][name] = float(np.mean(guess == truth))
        action_probs = triples[np.arange(len(truth)), examples.choices]
        scores["log_loss"][name] = float(-np.log(action_probs.clip(1e-15)).mean())
        scores["by_round"][name] = {
            title: float(np.mean((guess == truth)[rounds == r])) if r in rounds else None
            for r, title in enumerate(ROUNDS)
        }
        scores["confusion"][name] = np.bincount(4 * truth + guess, None, 16).reshape(4, 4).tolist()
    return scores | {"classes": list(CLASSES)}


def _strength_scores(trained: Model, earlier: Examples, later: Examples) -> dict[str, Any] | None:
    network, later = trained.strength_network, _with_strengths(later)
    if network is None or not len(later.choices):
        return None
    guess = predict_strength(network, later.rows, later.choices)
    return {
        "scored_on": len(guess),
        "error": float(np.mean((guess - later.strengths) ** 2) ** 0.5),
        "constant_error": float(
            np.mean((np.nanmean(earlier.strengths) - later.strengths) ** 2) ** 0.5
        ),
    }
