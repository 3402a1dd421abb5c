from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing

from curator.contexts.deleted_documents import store_digests
from curator.deletion.job_handlers import apply_deletion
from curator.deletion.projects import delete_project
from curator.deletion.services import DeletionTarget
from curator.operations.backup.removal_log import Deletion, RemovalLog, compute_checksum
from curator.operations.backup.site_identity import get_project_key
from induction.index import Index
from inventory.actor import Actor
from inventory.models import Corpus, Project


def replay_deletions(log: RemovalLog) -> list[str]:
    """Apply the deletions in `log`, and return a report line for each project and corpus."""
    projects = {get_project_key(project): project for project in Project.objects.all()}
    report = []
    for key in sorted(log.deleted_project_keys & projects.keys()):
        report.append(f"Deleted the project “{projects[key].name}” again.")
        delete_project(Actor.for_operator(projects.pop(key)))
    deletions_by_corpus = defaultdict(list)
    for deletion in log.entries:
        if isinstance(deletion, Deletion) and (project := projects.get(deletion.project_key)):
            store_digests(project, deletion.digest_key, deletion.digests)
            deletions_by_corpus[deletion.corpus_key].append(deletion)
    for corpus in Corpus.objects.filter(key__in=deletions_by_corpus, deleted_at=None).order_by("pk"):
        actor = Actor.for_operator(corpus.project)
        if any(deletion.checksums is None for deletion in deletions_by_corpus[corpus.key]):
            apply_deletion(actor, [DeletionTarget(corpus, None)])
            report.append(f"Deleted the corpus {_describe_corpus(corpus)} again.")
            continue
        matching_numbers, differing_numbers = _match_documents(corpus, deletions_by_corpus[corpus.key])
        if matching_numbers:
            apply_deletion(actor, [DeletionTarget(corpus, sorted(matching_numbers))])
            report.append(f"Deleted {len(matching_numbers):,} of the documents in {_describe_corpus(corpus)} again.")
        if differing_numbers:
            report.append(
                f"Kept {len(differing_numbers):,} of the documents in {_describe_corpus(corpus)} that "
                "have the number of a deleted document but another text."
            )
    return report


def _describe_corpus(corpus: Corpus) -> str:
    corpus.refresh_from_db()  # a deletion replaces a name that identifies a patient
    return f"“{corpus.name}” of the project “{corpus.project.name}”"


def _match_documents(corpus: Corpus, deletions: Sequence[Deletion]) -> tuple[set[int], set[int]]:
    """Return the numbers of the logged documents whose text matches the checksum, and of the others."""
    matching, present = set(), set()
    with closing(Index(corpus.directory)) as index:
        for deletion in deletions:
            checksums = deletion.checksums or {}
            numbers = [number for number in checksums if number < index.document_count]
            for number, text in zip(numbers, index.read_texts(numbers), strict=True):
                if text:
                    present.add(number)
                    if compute_checksum(deletion.digest_key, text) == checksums[number]:
                        matching.add(number)
    return matching, present - matching
