"""Keeping a page from acting on a state that its reader has not seen."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from hulhe.runtime.errors import HulheError
from hulhe.web.server import Call, local_app

#: It moves the state on, and may return more keys for the reply.
Step: TypeAlias = Callable[[dict[str, str]], dict[str, Any] | None]


def guarded_app(
    page: str,
    state: Callable[[], dict[str, Any]],
    steps: Mapping[str, Step],
    others: Mapping[str, Call] = {},
) -> Any:
    """A page whose every step names the `id` of the `state` that it answers.

    If that is out of date, as in a second tab or after a restart, the step is not taken, and the
    reply is the present state, marked `stale`.
    """
    latest = state()

    def answering(step: Step) -> Call:
        def call(given: dict[str, str]) -> dict[str, Any]:
            nonlocal latest
            if "state" not in given:
                raise HulheError("A request must name the state that it answers. Reload the page.")
            if given["state"] != latest["id"]:
                return latest | {"stale": True}
            try:
                extra = step(given)
            finally:
                latest = state()
            return latest | (extra or {})

        return call

    calls = {name: answering(step) for name, step in steps.items()}
    return local_app(page, {**calls, **others}, at_once={"state": lambda _: latest})
