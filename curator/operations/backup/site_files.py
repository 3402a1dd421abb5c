"""Which files of the data directory a backup needs."""

from collections.abc import Mapping
from pathlib import Path

import msgspec
from django.conf import settings
from django.db.models import Model

from induction.index.manifest import MANIFEST_FILE_NAME, read_manifest
from induction.index.shard_files import get_shard_path
from induction.storage.temporary_files import is_lock_managed
from inventory.models import Corpus, TermRun, Vocabulary
from inventory.models.disambiguators import get_models_directory
from sensewright.errors import UserError

_REBUILT_SUFFIXES = (".work", ".lock", ".draft")


def list_referenced_files(models: Mapping[str, type[Model]]) -> set[Path]:
    """Return the files that rows refer to. `models` are the historical models, by label."""

    def select_columns(label: str, *columns: str, **filters: object) -> list[tuple]:
        return list(models[f"inventory.{label}"]._base_manager.filter(**filters).values_list(*columns))

    files = {
        Corpus(key=key).directory / MANIFEST_FILE_NAME for (key,) in select_columns("corpus", "key", deleted_at=None)
    }
    files |= {Vocabulary(key=key).file for (key,) in select_columns("vocabulary", "key")}
    for label, project, suffix in (
        ("disambiguator", "release__project", "sensewright"),
        ("labelling", "corpus__project", "arrays"),
    ):
        files |= {get_models_directory(pk) / f"{key}.{suffix}" for pk, key in select_columns(label, project, "key")}
    term_runs = select_columns(
        "termrun", "run__corpus__key", "run", "pk", status=TermRun.Status.FOUND, run__corpus__deleted_at=None
    )
    return files | {Corpus(key=key).directory / "runs" / str(run) / f"{pk}.npz" for key, run, pk in term_runs}


def list_index_files(index_directory: Path) -> set[Path]:
    """Return the files that the index's manifest refers to. The caller holds the index's write lock."""
    try:
        manifest = read_manifest(index_directory)
    except msgspec.DecodeError:
        raise UserError(f"The index file {index_directory / MANIFEST_FILE_NAME} is damaged.") from None
    if manifest is None:
        return set()
    parts = ("text", "tokens", manifest.link_suffix)
    shards = {get_shard_path(index_directory, shard.name, part) for shard in manifest.shards for part in parts}
    return {manifest.get_catalogue_path(index_directory), *shards}


def list_corpus_files(index_directory: Path) -> list[Path]:
    """Return the files of a corpus, without derived vectors and the shards of an uncommitted import."""
    committed = {path.name.partition(".")[0] for path in list_index_files(index_directory)}
    return [
        path
        for path in list_files(index_directory)
        if not any(part.endswith(_REBUILT_SUFFIXES) for part in path.relative_to(settings.HOME).parts)
        and (path.parent.name != "shards" or path.name.partition(".")[0] in committed)
    ]


def list_files(root: Path) -> list[Path]:
    """Return `root` if it is a file, and otherwise the files below it, without temporary ones."""
    return [path for path in sorted([root, *root.rglob("*")]) if path.is_file() and not is_lock_managed(path)]
