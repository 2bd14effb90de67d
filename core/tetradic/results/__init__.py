"""What every command returns."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import attrs

from tetradic.inputs import Inputs, Provenance


@attrs.frozen(kw_only=True, eq=False, repr=False)
class Result(ABC):
    """`str` gives what the command prints, and `to_dict` what it prints with `--json`."""

    is_product: ClassVar[bool] = False
    """Whether its text is the product itself, and so is not printed once that is saved."""

    warnings: tuple[str, ...] = ()
    settings: dict[str, Any] = attrs.Factory(dict)
    """A record of the call. No later call acts on it."""
    _provenance: Provenance = Provenance()

    @property
    def provenance(self) -> Provenance:
        return self._provenance

    @abstractmethod
    def __str__(self) -> str: ...

    def __repr__(self) -> str:
        return str(self)

    @property
    def product(self) -> Inputs | None:
        """The graph, model or data that `-o` saves and other commands take."""
        return None

    @property
    def document(self) -> bytes | None:
        """A finished file, which `-o` saves as it is."""
        return None

    def to_dict(self) -> dict[str, Any]:
        """Every field, except those that start with an underscore, as plain JSON values."""
        names = [field.name for field in attrs.fields(type(self)) if field.name[0] != "_"]
        return {name: plain(getattr(self, name)) for name in names[2:] + names[:2]}

    def to_frame(self, key: str | None = None, backend: str = "polars") -> Any:
        """The table under a key of `to_dict()`, by default the first; `backend` may be "pandas"."""
        from tetradic.results.frames import to_frame

        return to_frame(self, key, backend)

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        from tetradic.results.notebook import bundle

        return bundle(self)


def plain(value: Any) -> Any:
    """A value as JSON holds it. A number that is not finite becomes None."""
    if isinstance(value, float):
        return float(value) if value - value == 0 else None
    if value is None or isinstance(value, str | int):
        return value
    if hasattr(value, "to_dict"):
        return plain(value.to_dict())
    if hasattr(value, "tolist"):
        return plain(value.tolist())
    if attrs.has(type(value)):
        return plain(attrs.asdict(value, recurse=False))
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return str(value)
