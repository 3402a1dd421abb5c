"""The `--project` and `--corpus` options."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager

from inventory.actions.projects import create_project, delete_project_if_empty
from inventory.actor import Actor
from inventory.models import Corpus
from inventory.queries.corpora import list_project_corpora
from inventory.queries.projects import find_project_by_name
from sensewright.errors import UserError


def add_project_option(parser: argparse.ArgumentParser, help_suffix: str = "") -> None:
    parser.add_argument("--project", required=True, metavar="NAME", help=f"the project's name{help_suffix}")


def get_operator(name: str) -> Actor:
    project = find_project_by_name(name)
    if project is None:
        raise UserError(f"There is no project named '{name}'. An import creates one.")
    return Actor.for_operator(project)


@contextmanager
def open_import_project(name: str) -> Iterator[Actor]:
    """Yield the operator of the project `name`. A missing project is created, and deleted on failure."""
    if project := find_project_by_name(name):
        yield Actor.for_operator(project)
        return
    actor = create_project(None, name)
    try:
        yield actor
    except BaseException:
        delete_project_if_empty(actor)
        raise


def add_corpus_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--corpus", metavar="NAME", help="needed if the project has several")


def select_corpus(actor: Actor, name: str | None) -> Corpus:
    corpora_by_name = {corpus.name: corpus for corpus in list_project_corpora(actor)}
    if not corpora_by_name:
        raise UserError("The project has no corpus. Import one with 'sensewright import corpus'.")
    if name is None and len(corpora_by_name) == 1:
        return next(iter(corpora_by_name.values()))
    if name not in corpora_by_name:
        raise UserError(f"Give --corpus one of the project's corpora: {', '.join(corpora_by_name)}.")
    return corpora_by_name[name]
