"""Starting and resuming import jobs, for pages, the API and commands."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any
from uuid import UUID, uuid4

from django.db.models import QuerySet

from curator.imports.corpus_names import choose_default_name, get_file_stem
from curator.jobs import queue
from curator.jobs.registry import IMPORT_JOB_TYPES, Step, get_steps
from curator.models import Job
from inventory.actor import Actor
from inventory.models import Role
from inventory.names import clean_name
from sensewright.errors import UserError
from sensewright.formats.options import DEFAULT_READ_OPTIONS, ReadOptions

MAX_QUERY_LENGTH = 4_000


def import_inventory(
    actor: Actor,
    paths: Sequence[Path],
    options: ReadOptions = DEFAULT_READ_OPTIONS,
    key: UUID | None = None,
    *,
    preview: bool = False,
) -> Job:
    """`key` names the job directory that holds any uploads. `preview` asks for a table's columns first."""
    title = f"Inventory from {_format_file_names(paths)}"
    params = _build_read_params("inventory", paths, options, preview)
    return queue.start_job(actor, Step.READ_INVENTORY, title, params, key=key or uuid4())


def import_corpus(
    actor: Actor,
    paths: Sequence[Path],
    name: str = "",
    options: ReadOptions = DEFAULT_READ_OPTIONS,
    key: UUID | None = None,
    *,
    preview: bool = False,
) -> Job:
    """Queue an import into the corpus `name`, new or existing. `choose_default_name` gives the default."""
    name = _resolve_name(name.strip() or choose_default_name(paths[0], options), paths, "corpus")
    title = f"Corpus “{name}” from {_format_file_names(paths)}"
    params = {**_build_read_params("corpus", paths, options, preview), "name": name}
    return queue.start_job(actor, Step.READ_CORPUS, title, params, key=key or uuid4())


def import_vocabulary(
    actor: Actor,
    paths: Sequence[Path],
    name: str = "",
    options: ReadOptions = DEFAULT_READ_OPTIONS,
    key: UUID | None = None,
    *,
    preview: bool = False,
) -> Job:
    """Queue an import that creates or replaces the vocabulary `name`, by default the first file's stem."""
    name = _resolve_name(name, paths, "vocabulary")
    title = f"Vocabulary “{name}” from {_format_file_names(paths)}"
    params = {**_build_read_params("vocabulary", paths, options, preview), "name": name}
    return queue.start_job(actor, Step.READ_VOCABULARY, title, params, key=key or uuid4())


def import_pubmed(actor: Actor, query: str, name: str = "") -> Job:
    if not (query := query.replace("\0", "").strip()):
        raise UserError("Type a PubMed query.")
    if len(query) > MAX_QUERY_LENGTH:
        raise UserError(f"A PubMed query can have at most {MAX_QUERY_LENGTH:,} characters.")
    name = clean_name(name.strip() or f"PubMed: {query}"[:100], "A corpus", 100)
    params = {**_build_read_params("corpus", [], DEFAULT_READ_OPTIONS, preview=False), "name": name, "query": query}
    return queue.start_job(actor, Step.FETCH_PUBMED, f"Corpus “{name}” from a PubMed query", params)


def list_import_jobs(actor: Actor) -> QuerySet[Job]:
    actor.require_role(Role.ADMIN)
    return queue.list_project_jobs(actor).filter(step__in=get_steps(*IMPORT_JOB_TYPES))


def resume_import(actor: Actor, job: Job, options: ReadOptions) -> None:
    """Queue the waiting `job` again, to read the same files with `options`."""
    queue.resume_job(actor, job, job.params | {"options": asdict(options), "preview": False})


def _build_read_params(purpose: str, paths: Sequence[Path], options: ReadOptions, preview: bool) -> dict[str, Any]:
    absolute_paths = [str(path.absolute()) for path in paths]
    return {"purpose": purpose, "paths": absolute_paths, "options": asdict(options), "preview": preview}


def _resolve_name(name: str, paths: Sequence[Path], purpose: str) -> str:
    return clean_name(name.strip() or get_file_stem(paths[0]) or purpose, f"A {purpose}", 100)


def _format_file_names(paths: Sequence[Path]) -> str:
    other_count = len(paths) - 1
    return paths[0].name + (f" and {other_count:,} more" if other_count else "")
