"""Checks a command's output paths before it reads or writes anything."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from curator.config.data_directory import get_data_directory
from sensewright.errors import UserError
from sensewright.output_paths import RESULT_FILE_NAMES, check_output_paths, is_within

# Every other path among a command's arguments is an input.
_OUTPUT_OPTIONS = ("out", "predictions", "index")
_COMMANDS_THAT_WRITE_FILE = ("backup", "export", "export model")
# What the site keeps in its data directory. A backup or an export may be written beside these.
_SITE_PATTERNS = (
    *("corpora", "jobs", "models", "tmp", "vectors", "vocabularies", "workers"),
    *("sensewright.sqlite3*", "sensewright-*.json", "backups.jsonl", "*-key", "*.lock"),
)


def check_command_outputs(command: str, args: argparse.Namespace) -> None:
    """Raise `UserError` if an output in `args` would replace an input, a site's file or a device."""
    output_names = {*_OUTPUT_OPTIONS, *(["file"] if command in _COMMANDS_THAT_WRITE_FILE else [])}
    input_paths: list[Path] = []
    output_paths: list[Path] = []
    for name, path in _get_path_arguments(args):
        (output_paths if name in output_names else input_paths).append(path)
    if command == "induce":
        output_paths += [args.out / name for name in RESULT_FILE_NAMES]
    check_output_paths(output_paths, input_paths)
    for path in output_paths:
        if _is_site_path(path):
            raise UserError(f"The output {path} is among the site's own files. Choose another path.")
        if path.exists() and not (path.is_file() or path.is_dir()):
            raise UserError(f"The output {path} is a device or a pipe. Give the path of a regular file.")


def _get_path_arguments(args: argparse.Namespace) -> Iterator[tuple[str, Path]]:
    for name, values in vars(args).items():
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, Path) or (name == "vectors" and value):  # a name or a path
                yield name, Path(value)


def _is_site_path(path: Path) -> bool:
    site_paths = (match for pattern in _SITE_PATTERNS for match in get_data_directory().glob(pattern))
    if any(is_within(path, site_path) for site_path in site_paths):
        return True
    # Some do not exist yet or all the time, such as the database's write-ahead log.
    return path.parent.resolve() == get_data_directory() and any(map(path.match, _SITE_PATTERNS))
