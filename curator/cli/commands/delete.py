import argparse

from curator.cli.job_execution import run_job_in_foreground
from curator.cli.project_option import add_project_option, get_operator, select_corpus
from curator.deletion.projects import delete_project, find_project_backups
from curator.deletion.runs import delete_run
from curator.deletion.services import (
    find_affected_backups,
    find_deletion_targets,
    find_patient_in_other_projects,
    find_targets_in_other_corpora,
    list_upgrade_backups,
    start_deletion,
)
from curator.deletion.terms import delete_term
from inventory.actor import Actor
from inventory.queries.corpora import list_project_corpora
from inventory.queries.progress import compute_progress
from inventory.queries.removal import count_term_contents
from inventory.queries.runs import list_project_runs
from inventory.queries.terms import find_terms_by_name
from sensewright.errors import UserError
from sensewright.formatting import format_count


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project_option(parser)
    parser.add_argument("--corpus", metavar="NAME", help="all of it, unless one of the next two is given")
    parser.add_argument("--patient", metavar="ID", help="this patient's notes")
    parser.add_argument("--document", metavar="ID", help="this document")
    scopes = parser.add_mutually_exclusive_group()
    scopes.add_argument("--run", type=int, metavar="NUMBER", help="this run; decisions on its cards are kept")
    scopes.add_argument("--term", metavar="NAME", help="this term, with its senses and decisions")
    scopes.add_argument("--whole-project", action="store_true", help="the project, with all that it holds")
    parser.add_argument("--yes", action="store_true", help="delete; without it, only say what would go")


def run_command(args: argparse.Namespace) -> None:
    if "" in (args.patient, args.document):  # such as a shell variable that is not set
        raise UserError("The id is empty. To delete a whole corpus, leave --patient and --document out.")
    actor = get_operator(args.project)
    if args.run is None and args.term is None and not args.whole_project:
        _delete_text(actor, args)
    elif (args.corpus, args.patient, args.document) != (None, None, None):
        raise UserError("--run, --term and --whole-project cannot be combined with --corpus, --patient or --document.")
    elif args.whole_project:
        _delete_project(actor, args.yes)
    elif args.term is not None:
        _delete_term(actor, args.term, args.yes)
    else:
        _delete_run(actor, args.run, args.yes)


def _delete_run(actor: Actor, number: int, is_confirmed: bool) -> None:
    if (run := list_project_runs(actor).filter(number=number).first()) is None:
        raise UserError(f"--run must be the number of one of the project's runs, got {number}.")
    subject = f"run {number}, with {format_count(compute_progress(actor, run).pending_count, 'open card')}"
    if is_confirmed:
        delete_run(actor, run)
    print(_describe_deletion(subject, is_confirmed), "Decisions on its cards are kept.")


def _delete_term(actor: Actor, name: str, is_confirmed: bool) -> None:
    if (term := find_terms_by_name(actor, [name]).get(name)) is None:
        raise UserError(f"--term must be the name of one of the project's terms, got '{name}'.")
    subject = f"the term {term.name}, with {_describe_contents(count_term_contents(actor, term))}"
    if is_confirmed:
        delete_term(actor, term)
    print(_describe_deletion(subject, is_confirmed), "Earlier releases do not change.")


def _delete_project(actor: Actor, is_confirmed: bool) -> None:
    project = actor.project
    subject = (
        f"the project {project.name}, with {format_count(list_project_corpora(actor).count(), 'corpus,corpora')}, "
        f"{format_count(project.releases.count(), 'release')}, {_describe_contents(count_term_contents(actor))}"
    )
    subjects = [subject, *(f"the automatic backup {archive}" for archive in list_upgrade_backups())]
    if is_confirmed:
        delete_project(actor)
    for subject in subjects:
        print(_describe_deletion(subject, is_confirmed))
    for backup in find_project_backups(project):
        print(f"The backup {backup.file} may still hold the project.")


def _describe_contents(counts: dict[str, int]) -> str:
    return f"{format_count(counts['senses'], 'sense')} and {format_count(counts['verdicts'], 'verdict')}"


def _describe_deletion(subject: str, is_confirmed: bool) -> str:
    return f"Deleted {subject}." if is_confirmed else f"--yes will delete {subject}."


def _delete_text(actor: Actor, args: argparse.Namespace) -> None:
    corpus = select_corpus(actor, args.corpus) if args.corpus else None
    ids = args.patient or "", args.document or ""
    # Printed first, since it also explains why this project may have no such patient.
    for target in find_patient_in_other_projects(actor, args.patient or ""):
        print(
            f"{target.document_count:,} of the documents in {target.corpus.name} of the project "
            f"{target.corpus.project.name} have that patient's id too. "
            "They stay until you delete them from that project."
        )
    targets = find_deletion_targets(actor, corpus, *ids)
    if args.yes:
        run_job_in_foreground(start_deletion(actor, targets))
    else:
        for target in targets:
            print(f"With --yes, {target.document_count:,} of the documents in {target.corpus.name} will go.")
            if target.repeated_ids:
                print(f"Other texts came under the same id, and go too: {', '.join(target.repeated_ids)}")
        for archive in list_upgrade_backups():
            print(f"The automatic backup {archive} will go too.")
    for target in find_targets_in_other_corpora(actor, corpus, *ids):
        print(f"{target.document_count:,} of the documents in {target.corpus.name} will stay, despite having that id.")
    for backup in find_affected_backups(targets):
        print(f"The backup {backup.file} may still hold the text.")
