import numpy as np

from hulhe.cards.notation import format_cards


def random_questions(game, count):
    """Hands, boards and histories, as many from each round."""
    rng, held, questions = np.random.default_rng(0), game.hole_cards, []
    for r in rng.integers(game.rounds, size=count):
        cards = rng.permutation(game.deck().cards)[: held + game.board_size(r)]
        history = rng.choice(game.betting.histories(r))
        questions.append((format_cards(cards[:held]), format_cards(cards[held:]), str(history)))
    return questions
