import pytest

from hulhe.engine.game_tree.specs import AgentSpec, spec_array

REPLY = AgentSpec.best_responder(1, opponent=0, onward=1, by_hand=True)


@pytest.mark.parametrize(
    "agents",
    [[AgentSpec.waiting(0), REPLY], [AgentSpec.fixed(0), AgentSpec.fixed(0), REPLY]],
)
def test_a_reply_by_hand_that_the_kernel_would_get_wrong_is_refused(agents):
    assert spec_array([[[AgentSpec.fixed(0), REPLY]]], [0]).shape == (1, 1, 2)
    with pytest.raises(ValueError, match="by hand"):
        spec_array([[agents]], [0])
