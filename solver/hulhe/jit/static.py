"""Python values that kernels see at compile time, and that cost nothing at run time."""

from collections.abc import Hashable
from typing import Any

from numba import types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_getattr_generic,
    models,
    register_model,
    unbox,
)


class StaticType(types.Type):
    """The Numba type of one value. Its attributes are static in turn, or constant booleans."""

    def __init__(self, value: Hashable) -> None:
        self.value = value
        super().__init__(f"static_{value}")


class Static:
    """Wraps a value, whose `str` must identify it, to pass to a kernel.

    The kernel is compiled once for each distinct value.
    """

    def __init__(self, value: Hashable) -> None:
        self._numba_type_ = StaticType(value)


register_model(StaticType)(models.OpaqueModel)


@unbox(StaticType)
def _unbox(_type: Any, _object: Any, caller: Any) -> Any:
    return NativeValue(caller.context.get_dummy_value())


@infer_getattr
class _Attributes(AttributeTemplate):
    key = StaticType

    def generic_resolve(self, static: StaticType, name: str) -> Any:
        value = getattr(static.value, name)
        return types.boolean if isinstance(value, bool) else StaticType(value)


@lower_getattr_generic(StaticType)
def _attribute(context: Any, _builder: Any, static: StaticType, _value: Any, name: str) -> Any:
    if isinstance(value := getattr(static.value, name), bool):
        return context.get_constant(types.boolean, value)
    return context.get_dummy_value()
