"""The base of every table in a scene file: frozen, strict about keys, and clear in its errors."""

from collections.abc import Generator, Mapping
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from ungrasp.world.errors import BadValue, InvalidInput

_MOST_MISTAKES = 5
_PLAIN_WORDS = {
    "missing": "is required",
    "model_type": "must be a table of keys and values",
    "tuple_type": "must be a list. In a file, head each entry with double brackets, [[like_this]]",
}


def _explain(error: ValidationError) -> InvalidInput:
    """Pydantic's report as one line a mistake: the key, the value and what is allowed."""
    lines = []
    for item in error.errors()[:_MOST_MISTAKES]:
        key = "".join(f"[{at}]" if isinstance(at, int) else f".{at}" for at in item["loc"])
        value = None if item["type"] == "missing" else item["input"]
        cause = item.get("ctx", {}).get("error")
        if isinstance(cause, BadValue):
            key += cause.key if cause.key.startswith("[") else f".{cause.key}"
            value, allowed = cause.value, cause.allowed
        else:
            allowed = str(cause) if cause else _PLAIN_WORDS.get(item["type"], item["msg"])
        lines.append(str(BadValue(key.strip(".") or error.title, value, allowed)))
    return InvalidInput("\n".join(lines))


if TYPE_CHECKING:
    from pydantic._internal._model_construction import ModelMetaclass as _Explaining
else:

    class _Explaining(type(BaseModel)):
        # Not `__init__`: Pydantic would call that for nested tables too, and lose their keys.
        def __call__(cls, /, **values):
            try:
                return super().__call__(**values)
            except ValidationError as error:
                raise _explain(error) from None


class Section(BaseModel, metaclass=_Explaining):
    """One table of a scene file. In Python it takes the same keys, as keyword arguments."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, values: Any) -> Any:
        for key in values if isinstance(values, Mapping) else ():
            if key not in cls.model_fields:
                near = get_close_matches(str(key).lower(), cls.model_fields, n=1)
                guess = f" Did you mean {near[0]!r}?" if near else ""
                allowed = f"unknown key.{guess} The keys here are {', '.join(cls.model_fields)}"
                spelt = key if isinstance(key, str) and key.isidentifier() else f"{key!r:.60}"
                raise BadValue(spelt, values[key], allowed)
        return values

    def replace(self, **changes: Any) -> Self:
        """A copy with some keys changed, checked afresh."""
        return type(self)(**(dict(self.__repr_args__()) | changes))

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """Pydantic's own would skip the checks, and keep what was derived from the old values."""
        return self.replace(**(update or {}))

    def __repr_args__(self) -> list[tuple[str, Any]]:
        """Only the keys that were given."""
        return [(key, value) for key, value in self if key in self.model_fields_set]

    def __iter__(self) -> Generator[tuple[str, Any], None, None]:
        """The keys and values, without what has been derived from them."""
        return ((key, getattr(self, key)) for key in type(self).model_fields)

    def __getstate__(self) -> dict[str, Any]:
        """What was derived stays behind: it may be large, or belong to this process."""
        return super().__getstate__() | {"__dict__": dict(self)}

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Self:
        return self

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._values() == other._values()

    def __hash__(self) -> int:
        return hash(self._values())

    def _values(self) -> tuple[Any, ...]:
        return tuple(value for _, value in self)
