"""Passing a large named tuple between a kernel's helpers as one pointer.

Numba passes each word of each array as an argument of its own. With dozens of arrays, those calls
take most of the time to compile, and much of the time to run a small game. A field is read again at
each use, so a hot loop should be given what it needs by value.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, intrinsic, lower_getattr_generic, models, register_model

Held = TypeVar("Held")


class ReferenceType(types.Type):
    def __init__(self, held: Any) -> None:
        self.held = held
        super().__init__(f"&{held}")


@register_model(ReferenceType)
class _ReferenceModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: ReferenceType) -> None:
        super().__init__(manager, kind, manager.lookup(kind.held).get_value_type().as_pointer())


def _field_type(kind: ReferenceType, name: str) -> Any:
    field = kind.held[kind.held.fields.index(name)]
    return ReferenceType(field) if isinstance(field, types.BaseNamedTuple) else field


@infer_getattr
class _Fields(AttributeTemplate):
    key = ReferenceType

    def generic_resolve(self, kind: ReferenceType, name: str) -> Any:
        return _field_type(kind, name) if name in kind.held.fields else None


@lower_getattr_generic(ReferenceType)
def _read_field(_: Any, builder: Any, kind: ReferenceType, pointer: Any, name: str) -> Any:
    field = cgutils.gep_inbounds(builder, pointer, 0, kind.held.fields.index(name))
    return field if isinstance(_field_type(kind, name), ReferenceType) else builder.load(field)


def _by_reference(_: Any, value: Any) -> Any:
    """`by_reference(value)`: a copy that lasts until the calling function returns.

    Its fields are read as the tuple's are. One that is a named tuple is a reference too.
    """

    def emit(context: Any, builder: Any, call: Any, args: Any) -> Any:
        return cgutils.alloca_once_value(builder, args[0])

    return ReferenceType(value)(value), emit


def _by_value(_: Any, reference: Any) -> Any:
    """`by_value(reference)`: the tuple itself."""
    return reference.held(reference), lambda context, builder, call, args: builder.load(args[0])


by_reference: Callable[[Held], Held] = intrinsic(_by_reference)
by_value: Callable[[Held], Held] = intrinsic(_by_value)
