"""The base package: records, `UserError`, terms and file formats.

It also exports the public Python API. Each name is imported on first use, so that commands start quickly.
"""

from importlib import import_module
from typing import Any

_PUBLIC_NAMES = {
    "induction.cards": ("Card", "induce", "read_cards"),
    "induction.disambiguation": ("Label", "Model", "load_model", "save_model", "train"),
    "sensewright.errors": ("UserError",),
    "sensewright.formats.inventory": ("load_release",),
    "sensewright.records": ("Document", "Inventory"),
}
_MODULE_BY_NAME = {name: module for module, names in _PUBLIC_NAMES.items() for name in names}
__all__ = sorted(_MODULE_BY_NAME)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_BY_NAME:
        raise AttributeError(f"module 'sensewright' has no attribute '{name}'")
    return getattr(import_module(_MODULE_BY_NAME[name]), name)


def __dir__() -> list[str]:
    return __all__
