"""Loading senses' contexts: imported, checked by a user, or assigned to an accepted card."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import chain

from curator.contexts.sense_occurrences import ProjectDecisions
from induction.index import Index, resolve_documents
from inventory.actor import Actor
from inventory.models import Corpus, Term
from inventory.occurrence_references import OccurrenceReference
from inventory.queries.corpora import list_project_corpora
from inventory.queries.senses import get_canonical_sense_ids, group_contexts_by_sense, list_project_contexts
from sensewright.records import Document, LabelledContext
from sensewright.snippets import split_window

PASSAGE_WIDTH = 400
_READ_BATCH_SIZE = 2000
MIN_CONFIDENT_PROBABILITY = 0.5  # of an occurrence on its card

DocumentReader = Callable[[Corpus, list[OccurrenceReference]], list[Document]]


def load_contexts_by_sense(
    actor: Actor, max_per_card: int, term: Term | None = None
) -> dict[int, list[LabelledContext]]:
    """Return the contexts by sense id, with at most `max_per_card` assigned ones from each card."""
    by_sense = load_imported_contexts(actor, term)
    references = collect_references_by_sense(actor, max_per_card, term)
    passages = read_referenced_contexts(actor, chain.from_iterable(references.values()))
    for sense_id, sense_references in references.items():
        by_sense[sense_id] += [passages[reference] for reference in sense_references if reference in passages]
    return {sense_id: list(dict.fromkeys(contexts)) for sense_id, contexts in by_sense.items()}


def load_imported_contexts(actor: Actor, term: Term | None = None) -> defaultdict[int, list[LabelledContext]]:
    """Return the imported contexts by canonical sense id."""
    by_sense: defaultdict[int, list[LabelledContext]] = defaultdict(list)
    canonical_ids = get_canonical_sense_ids(actor, term)
    imported = list_project_contexts(actor).filter(sense__term=term) if term else list_project_contexts(actor)
    for sense_id, sense_contexts in group_contexts_by_sense(imported).items():
        if sense_id in canonical_ids:
            by_sense[canonical_ids[sense_id]] += sense_contexts
    return by_sense


def get_imported_context_ids(actor: Actor) -> dict[int, list[int]]:
    """Return the `Context` ids by canonical sense id."""
    canonical_ids, by_sense = get_canonical_sense_ids(actor), defaultdict(list)
    for context_id, sense_id in list_project_contexts(actor).values_list("pk", "sense_id").iterator():
        if sense_id in canonical_ids:
            by_sense[canonical_ids[sense_id]].append(context_id)
    return dict(by_sense)


def collect_references_by_sense(
    actor: Actor, max_per_card: int, term: Term | None = None
) -> dict[int, list[OccurrenceReference]]:
    """Return, by sense id, all checked occurrences and then up to `max_per_card` assigned ones per card."""
    by_sense = defaultdict(list)
    for occurrences in ProjectDecisions(actor, term).iter_terms():
        for reference, sense_id in occurrences.checked_senses.items():
            by_sense[sense_id].append(reference)
        for sense_id, _, concordance, ranked_indexes in occurrences.accepted_cards:
            by_sense[sense_id] += [
                concordance.build_reference(occurrence)._replace(origin="assigned")
                for occurrence in concordance.select_across_documents(ranked_indexes, max_per_card)
            ]
    return dict(by_sense)


def find_uncertain_references(actor: Actor) -> set[OccurrenceReference]:
    """Return the assigned occurrences of accepted cards whose `p` is below `MIN_CONFIDENT_PROBABILITY`."""
    return {
        concordance.build_reference(occurrence)._replace(origin="assigned")
        for term in ProjectDecisions(actor).iter_terms()
        for _, _, concordance, indexes in term.accepted_cards
        for occurrence in indexes[concordance.assignments.p[indexes] < MIN_CONFIDENT_PROBABILITY]
    }


def _read_current_documents(corpus: Corpus, references: list[OccurrenceReference]) -> list[Document]:
    index = Index(corpus.directory)
    _, documents, starts, ends, _ = zip(*references, strict=True)
    return index.read_documents(resolve_documents(index, documents, starts, ends))


def read_referenced_contexts(
    actor: Actor, references: Iterable[OccurrenceReference], read_documents: DocumentReader = _read_current_documents
) -> dict[OccurrenceReference, LabelledContext]:
    """Return the context of each of `references`, except those whose document or corpus is deleted."""
    by_corpus = defaultdict(list)
    for reference in sorted(set(references)):
        by_corpus[reference.corpus].append(reference)
    passages = {}
    for corpus in list_project_corpora(actor).filter(pk__in=by_corpus):
        corpus_references = by_corpus[corpus.pk]
        for offset in range(0, len(corpus_references), _READ_BATCH_SIZE):
            batch = corpus_references[offset : offset + _READ_BATCH_SIZE]
            for reference, document in zip(batch, read_documents(corpus, batch), strict=True):
                if document.text:
                    passages[reference] = extract_context(reference, document, PASSAGE_WIDTH)
    return passages


def extract_context(reference: OccurrenceReference, document: Document, width: int) -> LabelledContext:
    """Return the occurrence at `reference` with up to `width` characters of `document` on each side."""
    left, hit, right = split_window(document.text, reference.start, reference.end, width, width)
    return LabelledContext(left + hit + right, len(left), len(left + hit), document.id, origin=reference.origin)
