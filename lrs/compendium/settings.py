"""How much a run measures."""

from dataclasses import dataclass, field, replace
from typing import Any


@dataclass(frozen=True)
class Settings:
    """All that decides an experiment's results on a table. `options` are the chapter's own."""

    seed: int = 0
    repeats: int = 1
    max_rows: int | None = None
    options: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name, least in (("seed", 0), ("repeats", 1), ("max_rows", 1)):
            value = getattr(self, name)
            if value is not None and (type(value) is not int or value < least):
                raise ValueError(f"{name} must be a whole number from {least} up, not {value!r}")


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
    if profile not in PROFILES:
        raise ValueError(f"profile must be one of {', '.join(PROFILES)}, not {profile!r}")
    given = {name: value for name, value in overrides.items() if value is not None}
    return replace(PROFILES[profile], **given)
