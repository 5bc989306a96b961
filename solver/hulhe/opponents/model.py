"""A trained opponent model, and its file. docs/reference/files.md describes the file."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hulhe.cards.notation import format_cards, parse_cards
from hulhe.game.betting import ACTION_NAMES, ACTIONS
from hulhe.game.catalog import GameLike, load_game
from hulhe.game.dealing import opening, replay
from hulhe.game.rules import Game
from hulhe.histories.record import composed
from hulhe.opponents.contexts import UNDECIDED, DecisionContext, contexts_in
from hulhe.opponents.examples import Players
from hulhe.opponents.features import FEATURES, features_of
from hulhe.opponents.forest import Forest
from hulhe.opponents.frequencies import COUNTS, Frequencies
from hulhe.opponents.network import Network
from hulhe.opponents.predictors import QUOTED, Ensemble, Fitted, Predictor
from hulhe.opponents.strength import predict_strength
from hulhe.runtime.arguments import as_path, as_text, wrong_type
from hulhe.runtime.arrays import Array
from hulhe.runtime.errors import HulheError, unknown
from hulhe.storage.files import PathLike, check_output
from hulhe.storage.hdf5 import reading, writing

FORMAT_VERSION = 1


def require_holdem(game: Game, who: str) -> None:
    """Refuse a game with other cards than hold'em's. Its betting and its seats may differ."""
    if (game.ranks, game.suits, game.hole_cards, game.board_cards) != (13, 4, 2, (0, 3, 1, 1)):
        raise HulheError(f"{who} needs hold'em's deck and board, which {game.name} does not have.")


@dataclass(repr=False)
class Model:
    """Predictors of players' actions and hand strength, from `hulhe.model` or `hulhe.load_model`.

    Its public methods are `predict`, `strength` and `save`.

    Attributes:
        scores: Each predictor's accuracy and log loss (in nats) on the hands that were kept back,
            as `hulhe model --json` prints them.
    """

    players: Players
    fitted: dict[str, Fitted]
    accuracy: dict[str, float]  #: of the ensemble's members
    strength_network: Fitted | None
    scores: dict[str, Any]
    inputs: tuple[object, ...] = ()  #: what it was trained on, which `save` must not replace

    def predictors(self) -> dict[str, Predictor]:
        """By name."""
        members: dict[str, Predictor] = {**QUOTED, **self.fitted}
        return members | {"ensemble": Ensemble(members, self.accuracy)}

    def predict(
        self,
        history: str = "",
        board: str = "",
        players: Sequence[str] = ("", ""),
        *,
        predictor: str = "boosting",
        game: GameLike = "holdem",
    ) -> dict[str, float]:
        """Predict the next action of a hand.

        Args:
            history: The betting so far, such as "rc/c".
            board: The cards shown so far.
            players: A name for each seat. One that the model has not seen plays like everyone.
            predictor: One of the names in `scores["accuracy"]`.
            game: The betting rules. It must have hold'em's cards.

        Returns:
            The probabilities of "fold", "call" and "raise".

        Raises:
            HulheError: The history or the board does not fit the game, the hand is over, or the
                predictor is damaged.
        """
        if as_text("predictor", predictor) not in (known := self.predictors()):
            raise unknown("predictor", str(predictor), known)
        rules, history = _read_question(game, players, history)
        contexts = contexts_in(rules, history)
        if not (legal := replay(rules, history)[-1].legal):
            raise HulheError(f"The hand is over after {history!r}, so nobody is left to act.")
        action_probs = known[predictor].triples(self._row(rules, contexts[-1], board, players))[0]
        action_probs = action_probs * [name in legal for name in ACTION_NAMES]
        if not (total := action_probs.sum()) > 0:
            raise HulheError(f"The predictor {predictor} is damaged: it allows no legal action.")
        return dict(zip(ACTION_NAMES, (action_probs / total).tolist(), strict=True))

    def strength(
        self,
        history: str,
        board: str,
        players: Sequence[str] = ("", ""),
        *,
        game: GameLike = "holdem",
    ) -> float:
        """Predict the hand strength of whoever acted last, from the flop on.

        Args:
            history: The betting so far, such as "rc/cr".
            board: The cards shown so far.
            players: A name for each seat.
            game: The betting rules. It must have hold'em's cards.

        Returns:
            The expected share of all hands that the player's hand beats, from 0 to 1.

        Raises:
            HulheError: Nobody has acted after the flop, or the model saw too few cards.
        """
        if (network := self.strength_network) is None:
            raise HulheError("The hands showed too few cards for this model to predict strength.")
        rules, history = _read_question(game, players, history)
        contexts = contexts_in(rules, history)
        if not (taken := [at for at in contexts if at.choice != UNDECIDED and at.round]):
            raise HulheError(f"The history {history!r} has no action after the flop.")
        row, choice = self._row(rules, taken[-1], board, players), np.array([taken[-1].choice])
        return float(predict_strength(network, row, choice)[0])

    def _row(
        self, game: Game, context: DecisionContext, board: str, players: Sequence[str]
    ) -> Array:
        if not game.board_sizes[context.round] <= len(cards := parse_cards(board)) <= 5:
            raise HulheError(
                f"The board {board!r} does not fit the {game.round_name(context.round)}."
            )
        generic = self.players.generic
        seated = [
            self.players.named.get(composed(name)) or Frequencies(generic) for name in players
        ]
        return np.array([features_of(context, format_cards(cards), seated, generic)], np.float32)

    def save(self, path: PathLike) -> None:
        """Write the model, for `hulhe.load_model`.

        Args:
            path: An HDF5 file. An existing one is replaced only once the new one is whole.

        Raises:
            HulheError: The path cannot be written, or is a file that the model was trained on.
            RunError: The file could not be written to its end.
        """
        path = as_path("path", path)
        check_output(path, *self.inputs)
        strength = {"strength": self.strength_network} if self.strength_network else {}
        with writing(path, "model", FORMAT_VERSION) as file:
            notes = {"players": [*self.players.named], "ensemble": self.accuracy}
            file["notes"] = json.dumps(notes | {"scores": self.scores})
            counts = [player.counts for player in self.players.named.values()]
            file.create_dataset("counts", data=counts, compression="gzip", fletcher32=True)
            for name, fitted in (self.fitted | strength).items():
                group = file.create_group(f"predictors/{name}")
                group.attrs["inputs"] = " ".join(fitted.inputs)
                for key, array in fitted.body.arrays().items():
                    group.create_dataset(key, data=array, compression="gzip", fletcher32=True)


def _read_question(game: GameLike, players: object, history: str) -> tuple[Game, str]:
    history = as_text("history", history)
    if not isinstance(players, tuple | list) or not all(isinstance(name, str) for name in players):
        raise wrong_type("players", players, "a name for each seat, such as ('ann', 'bob')")
    rules = load_game(game, any_seats=True).for_seats(len(players))
    require_holdem(rules, "A model")
    return rules, _with_slashes(rules, "".join(history.lower().split()))


def _with_slashes(game: Game, history: str) -> str:
    """A history whose slashes, or whose last slash, may have been left out."""
    betting_state, names = opening(game), dict(zip(ACTIONS, ACTION_NAMES, strict=True))
    for letter in history:
        betting_state = betting_state.after(names.get(letter, "")) or betting_state
    shortened = (betting_state.history.rstrip("/"), betting_state.history.replace("/", ""))
    return betting_state.history if history in shortened else history


def load_model(path: PathLike) -> Model:
    """Read a model that `Model.save` wrote. This needs no scikit-learn.

    Args:
        path: The model's file.

    Returns:
        The model.

    Raises:
        HulheError: The file is missing, damaged, or not a model.
    """
    with reading(as_path("path", path), "model", FORMAT_VERSION) as file:
        notes, counts = json.loads(file["notes"].asstr()[()]), file["counts"][()]
        players = Players()
        fits = counts.shape == (len(notes["players"]), COUNTS) and counts.dtype.kind in "iu"
        if not fits or (counts < 0).any():
            raise HulheError("its counts do not fit its players")
        for name, own in zip(notes["players"], counts.tolist(), strict=True):
            players.named[composed(name)].counts = own
        players.generic.counts = counts.sum(axis=0).tolist()
        fitted = {name: _read_fitted(name, group) for name, group in file["predictors"].items()}
        strength, accuracy = fitted.pop("strength", None), dict(notes["ensemble"])
        if set(accuracy) - {*fitted, *QUOTED} or not all(0 < hit <= 1 for hit in accuracy.values()):
            raise HulheError("its ensemble does not fit its predictors")
        return Model(players, fitted, accuracy, strength, notes["scores"])


def _read_fitted(name: str, group: Any) -> Fitted:
    inputs = tuple(group.attrs["inputs"].split())
    if strays := set(inputs) - set(FEATURES):
        raise HulheError(f"{name} needs the feature {min(strays)!r}. Upgrade hulhe")
    arrays = {key: np.asarray(dataset[()]) for key, dataset in group.items()}
    if name == "strength":
        return Fitted(inputs, Network.from_arrays(arrays, len(inputs) + 3, 1))
    kind = Forest if "roots" in arrays else Network
    return Fitted(inputs, kind.from_arrays(arrays, len(inputs), 3))
