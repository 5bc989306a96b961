"""Playing at an ACPC dealer's table."""

import socket
from contextlib import closing
from typing import Any

from hulhe.adapters.acpc_wire import DEFAULT_TIMEOUT_SECONDS, VERSION, Wire, read_state
from hulhe.game.catalog import GameLike
from hulhe.players.entrant import PlayerLike, SeatedBot
from hulhe.runtime.arguments import as_progress, as_text
from hulhe.runtime.errors import HulheError, RunError, positive_number, whole_number
from hulhe.runtime.progress import OnProgress, Progress, silent


def join_acpc(
    bot: PlayerLike,
    host: str,
    port: int,
    *,
    game: GameLike | None = None,
    timeout: float = DEFAULT_TIMEOUT_SECONDS,
    seed: int = 0,
    progress: OnProgress = silent,
) -> dict[str, Any]:
    """Play at an ACPC dealer's table, until the dealer hangs up between hands.

    Args:
        bot: A strategy, its file, a name from `hulhe list`, or a class or object with `act`.
        host: The dealer's machine.
        port: The port of this bot's seat.
        game: The game that is dealt. The default is the bot's own, or else hold'em.
        timeout: The longest wait for the dealer, in seconds.
        seed: Fixes the draws from the bot's probabilities.
        progress: A function that is called with each `Progress`, or True to log them.

    Returns:
        The number of `hands`, the `chips` won, and that as `mbb` a game, with the luck left in.

    Raises:
        HulheError: If an argument is wrong, or the dealer deals another game.
        RunError: If the dealer cannot be reached or fails, or the bot fails.
    """
    host, progress = as_text("host", host), as_progress(progress)
    port = whole_number("port", port, 1, 65535)
    timeout = min(positive_number("timeout", timeout), 1e8)
    player = SeatedBot.ready(bot, game, seed, progress=progress)
    try:
        connection = socket.create_connection((host, port), timeout)
    except (OSError, UnicodeError) as error:
        raise RunError(f"Cannot reach a dealer at {host} port {port}: {error}.") from None
    hands, chips, in_hand = 0, 0.0, True
    with closing(Wire(connection, "The dealer", timeout)) as wire:
        try:
            wire.send(VERSION)
            while (line := wire.receive()) is not None:
                try:
                    view, our_turn = read_state(player.game, line)
                except HulheError as error:
                    raise HulheError(
                        f"The dealer sent {line[:120]!r}, but {str(error).rstrip('.')}. "
                        "Give the game that it deals."
                    ) from None
                in_hand = not view.winnings
                if our_turn:
                    wire.send(f"{line}:{player.decide(view)[0]}")
                elif not in_hand:
                    player.tell(view)
                    hands, chips = hands + 1, chips + view.winnings[view.seat]
                    progress(Progress("Playing", None, f"{hands:,} hands, {chips:+,g} chips"))
            if in_hand:
                raise RunError("The dealer hung up before the hand was over")
        except RunError as error:
            so_far = f"Until then: {hands:,} hands, {chips:+,g} chips."
            raise RunError(f"{str(error).rstrip('.')}. {so_far}") from error
    return {"hands": hands, "chips": chips, "mbb": player.game.to_mbb(chips / hands)}
