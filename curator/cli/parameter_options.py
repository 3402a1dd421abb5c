"""Command-line options derived from a settings dataclass."""

import argparse
from collections.abc import Collection
from typing import Any

from induction.parameters import list_parameters


def add_parameter_options(
    parser: argparse.ArgumentParser, settings_class: type, exclude: Collection[str] = (), **choices: Collection[str]
) -> None:
    """Add one option per parameter, for `build_settings(settings_class, vars(args))` to read."""
    group = parser.add_argument_group("parameters")
    for parameter in list_parameters(settings_class, exclude):
        help_text = parameter.description
        arguments: dict[str, Any] = {"type": parameter.item_type, "metavar": parameter.metavar}
        if parameter.name in choices:
            arguments = {"choices": choices[parameter.name]}
        if parameter.item_type is bool:
            arguments = {"action": "store_true"}
        elif parameter.is_multiple:
            arguments["action"] = "append"
            help_text += " May be repeated."
        elif parameter.default not in (None, ""):
            help_text += f" Default: {parameter.default}."
        option = parameter.option or f"--{parameter.name.replace('_', '-')}"
        group.add_argument(option, dest=parameter.name, help=help_text, **arguments)
