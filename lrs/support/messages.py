"""The checks of arguments, and the words of errors, that several modules share."""

from collections.abc import Hashable, Iterable, Sequence
from difflib import get_close_matches
from numbers import Integral
from typing import Any


def listed(values: Iterable[Any], most: int = 20) -> str:
    """Values for a message."""
    shown = [repr(value) for value in values]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" if shown[most:] else "")


def no_such_class(concept: Any, classes: Iterable[Any]) -> str:
    """The message for a concept that names no class."""
    return f"the concept {concept!r} is not a class; the classes are {listed(classes)}"


def known(name: Hashable, names: Any, kind: str) -> Any:
    """The name if it is among ``names``, or an error that suggests the nearest."""
    if name in names:
        return name
    spelt = {str(other).casefold(): other for other in names}
    near = get_close_matches(str(name).casefold(), spelt, 1)
    hint = f"did you mean {spelt[near[0]]!r}?" if near else f"choose from {listed(names, 25)}"
    raise ValueError(f"there is no {kind} {name!r}; {hint}")


def whole(value: Any, name: str, least: int) -> int:
    """The value if it is a whole number from ``least`` up, or an error."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number from {least} up, not {value!r}")
    return int(value)


def measurements(names: Sequence[Hashable]) -> str:
    """The message for columns that must be discretized first."""
    return (
        f"measurements in {listed(names)} would be taken as categories: "
        "discretize them, or make them dtype 'category'"
    )
