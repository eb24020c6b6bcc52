"""How much a run measures."""

from dataclasses import dataclass, field, replace
from typing import Any

from lrs.support.messages import known, whole


@dataclass(frozen=True)
class Settings:
    """All that decides an experiment's results on a table. `options` are the chapter's own."""

    seed: int = 0
    repeats: int = 1
    max_rows: int | None = None
    options: dict[str, Any] = field(default_factory=dict)


LEAST = {"seed": 0, "repeats": 1, "max_rows": 1}  # the settings that a user may override
PROFILES = {
    "quick": Settings(repeats=1, max_rows=3_000),
    "standard": Settings(repeats=2),
    "paper": Settings(repeats=100),
    "recorded": Settings(repeats=2),  # these count only for what the record lacks
}


def settings_of(profile: str, **overrides: Any) -> Settings:
    """A profile's settings, with the overrides that are not None.

    >>> settings_of("quick", seed=7, repeats=None)
    Settings(seed=7, repeats=1, max_rows=3000, options={})
    """
    given: dict[str, Any] = {
        name: whole(value, name, LEAST[name])
        for name, value in overrides.items()
        if value is not None
    }
    return replace(PROFILES[known(profile, PROFILES, "profile")], **given)
