from typing import Any, TypeVar

_Version = TypeVar("_Version", int, set[Any])


class UserError(Exception):
    """An error that the user can fix. Its message is shown unchanged, and never quotes corpus text."""


def check_version(subject: object, version: _Version, supported_version: _Version) -> None:
    """Raise `UserError` naming `subject` unless `version` is at most `supported_version`.

    A database's version is its set of migrations, which must be a subset of the supported ones.
    """
    if not version <= supported_version:
        raise UserError(f"A newer Sensewright wrote {subject}, so upgrade to open it.")
