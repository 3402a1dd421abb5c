"""The check that a command or function does not write over its own input."""

from collections.abc import Iterable
from pathlib import Path

from sensewright.errors import UserError

RESULT_FILE_NAMES = ("senses.jsonl", "occurrences.tsv")  # what `induce` writes in its output directory


def check_output_paths(output_paths: Iterable[Path], input_paths: Iterable[Path]) -> None:
    """Raise `UserError` if an output is an input or is inside an input directory, under any of its links."""
    input_paths = list(input_paths)
    for output_path in output_paths:
        for input_path in input_paths:
            if is_within(output_path, input_path) or _is_linked_from(output_path, input_path):
                relation = "is inside the input directory" if input_path.is_dir() else "would overwrite the input"
                raise UserError(f"The output {output_path} {relation} {input_path}. Choose another path.")


def is_within(path: Path, ancestor: Path) -> bool:
    """Return whether `path`, or what it links to, is the existing `ancestor` or is below it."""
    try:
        # A write replaces a symbolic link itself, so its own directory counts as well as its target's.
        locations = (path.resolve(), path.parent.resolve() / path.name) if path.is_symlink() else (path.resolve(),)
    except (OSError, RuntimeError):  # unreadable, or a loop of links
        return False
    return any(
        _is_same_file(candidate, ancestor) for location in locations for candidate in (location, *location.parents)
    )


def _is_linked_from(output_path: Path, directory: Path) -> bool:
    """Return whether a file in `directory` is a symbolic or hard link to `output_path`."""
    return (
        _is_same_file(output_path, output_path)  # it exists
        and _is_same_file(directory, directory)
        and any(_is_same_file(output_path, member) for member in directory.rglob("*"))
    )


def _is_same_file(first: Path, second: Path) -> bool:
    try:
        return first.samefile(second)
    except OSError:  # missing or unreadable, which reading or writing it reports
        return False
