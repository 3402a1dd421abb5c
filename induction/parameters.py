"""Declarative parameters of settings dataclasses, from which options, forms and API schemas are derived."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin

from sensewright.errors import UserError

SEED_RANGE = (0, 2**32 - 1)
T = TypeVar("T")


@dataclass(frozen=True)
class Parameter:
    label: str
    help_text: str = ""
    bounds: tuple[int, int] | None = None  # inclusive; applies to each item of a tuple
    option: str = ""  # the command-line option, if it is not derived from the name
    metavar: str = "N"
    # `list_parameters` copies these three from the dataclass field.
    name: str = ""
    annotation: Any = None
    default: Any = None

    @property
    def is_multiple(self) -> bool:
        return get_origin(self.annotation) is tuple

    @property
    def item_type(self) -> Any:
        """`T` of an annotation `T`, `T | None` or `tuple[T, ...]`."""
        is_generic = self.is_multiple or isinstance(self.annotation, UnionType)
        return get_args(self.annotation)[0] if is_generic else self.annotation

    @property
    def description(self) -> str:
        return f"{self.label}. {self.help_text}".strip()


def declare_parameter(default: Any, label: str, help_text: str = "", **attributes: Any) -> Any:
    """Return a dataclass field that carries a `Parameter`."""
    return field(default=default, metadata={"parameter": Parameter(label, help_text, **attributes)})


def list_parameters(settings_class: Any, exclude: Collection[str] = ()) -> list[Parameter]:
    return [
        replace(spec.metadata["parameter"], name=spec.name, annotation=spec.type, default=spec.default)
        for spec in fields(settings_class)
        if spec.name not in exclude
    ]


def validate_bounds(settings: Any) -> None:
    """Raise `UserError` if a field of the dataclass instance `settings` is outside its declared bounds."""
    for spec in fields(settings):
        value, bounds = getattr(settings, spec.name), spec.metadata["parameter"].bounds
        if bounds and value is not None:
            for item in value if isinstance(value, tuple | list) else [value]:
                if not bounds[0] <= item <= bounds[1]:
                    raise UserError(f"'{spec.name}' must be from {bounds[0]} to {bounds[1]:,}, got {item}.")


def build_settings(settings_class: type[T], values: Mapping[str, Any]) -> T:
    """Instantiate `settings_class` from `values`. Other keys are ignored; None and "" select the default."""
    return settings_class(
        **{
            parameter.name: tuple(value) if parameter.is_multiple else value
            for parameter in list_parameters(settings_class)
            if (value := values.get(parameter.name)) not in (None, "")
        }
    )
