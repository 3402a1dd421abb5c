"""Server files that a page may import: those under `SENSEWRIGHT_IMPORT_ROOT`."""

import os
from pathlib import Path

from django.conf import settings

from sensewright.errors import UserError

MAX_LISTED_PATHS = 200


def list_server_paths() -> list[str]:
    return sorted(path.name for path in Path(settings.IMPORT_ROOT).glob("[!.]*"))[:MAX_LISTED_PATHS]


def resolve_server_path(relative_path: str) -> Path:
    if not settings.IMPORT_ROOT:
        raise UserError("Importing from the server is off. The operator can set SENSEWRIGHT_IMPORT_ROOT.")
    root = Path(settings.IMPORT_ROOT).resolve()
    path = (root / relative_path.replace("\0", "")).resolve()
    if not (path.is_relative_to(root) and os.path.exists(path)):  # noqa: PTH110 - a long name raises
        raise UserError(f"The server's import directory has no entry named '{relative_path}'.")
    for descendant in path.rglob("*"):
        if descendant.is_symlink() and not descendant.resolve().is_relative_to(root):
            raise UserError(f"{descendant.relative_to(root)} is a link that leads out of the import directory.")
    return path
