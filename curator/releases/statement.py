"""A release's provenance statement, in paragraphs for a paper's methods section."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from importlib.metadata import PackageNotFoundError, version
from pathlib import PurePath

from django.db.models import Case, CharField, Count, Q, Value, When

from induction.settings import RunSettings
from inventory.actor import Actor
from inventory.models import Candidate, CardEdit, Kind, Run, TermRun
from inventory.queries.agreement import build_review_statement
from inventory.queries.card_edits import list_visible_edits
from inventory.queries.corpora import list_project_corpora
from inventory.queries.review import IS_COVERED, IS_REVIEWABLE, IS_UNDECIDED
from inventory.queries.runs import list_all_runs
from inventory.release_format import ReleaseReferences
from sensewright.formatting import format_count
from sensewright.records import Inventory

_MAX_SOURCES = 12
_OUTCOME_PHRASES = {
    Kind.NEW: "as new",
    Kind.WHOLLY: "as wholly overlapping a known sense",
    Kind.PARTLY: "as partly overlapping one",
    Kind.UNCLEAR: "as unclear",
    Kind.NOT_A_SENSE: "as not a sense",
}
_CLOSED_CARD_SENTENCES = {
    "emptied": "Deletions removed all the contexts of {}. ",
    "covered": "Other decisions covered the occurrences of {}. ",
    "superseded": "A newer run superseded {}. ",
}
_EDIT_NOUNS = {
    CardEdit.Kind.MERGE: "merge of two cards,merges of two cards",
    CardEdit.Kind.SPLIT: "cut of a card in two,cuts of a card in two",
    CardEdit.Kind.MOVE: "move of contexts,moves of contexts",
    CardEdit.Kind.STRIKE: "removal of wrong contexts,removals of wrong contexts",
}


def build_statement(actor: Actor, inventory: Inventory, references: ReleaseReferences) -> str:
    paragraphs = [
        _describe_contents(inventory, references),
        _describe_corpora(actor),
        *_describe_runs(actor),
        _describe_review(actor),
    ]
    return "\n\n".join(filter(None, paragraphs))


def _describe_contents(inventory: Inventory, references: ReleaseReferences) -> str:
    senses = [sense for entry in inventory.terms for sense in entry.senses]
    source_counts = Counter(source for sense in senses for source in sense.sources if source != "review")
    origin_counts = Counter(
        reference.origin for sense in references.senses.values() for reference in sense.occurrence_references
    )
    imported_count = sum(len(sense.imported) for sense in references.senses.values())
    top_sources = [
        f"{name} ({format_count(count, 'sense')})" for name, count in source_counts.most_common(_MAX_SOURCES)
    ]
    if len(source_counts) > _MAX_SOURCES:
        top_sources.append(format_count(len(source_counts) - _MAX_SOURCES, "other"))
    return (
        f"It holds {format_count(len(senses), 'sense')} of {format_count(len(inventory.terms), 'term')}, "
        f"with {sum(sense.is_new for sense in senses):,} accepted as new in review. "
        + (f"Its sources are {_join_items(top_sources)}. " if top_sources else "")
        + f"It points to {format_count(imported_count, 'imported context')}, "
        f"{origin_counts['checked']:,} checked by a person "
        f"and {origin_counts['assigned']:,} assigned by a method. It was made with {_describe_version()}."
    )


def _describe_corpora(actor: Actor) -> str:
    descriptions = [
        f"“{corpus.name}” ({format_count(corpus.documents, 'document')}, {format_count(corpus.tokens, 'word')})"
        for corpus in list_project_corpora(actor).reverse()
    ]
    return f"The project held {format_count(len(descriptions), 'corpus,corpora')}: {_join_items(descriptions)}." * bool(
        descriptions
    )


def _describe_runs(actor: Actor) -> list[str]:
    """Describe each run that has a settled or covered card, also a deleted one, since its decisions count."""
    card_counts = _count_cards_by_state(actor)
    paragraphs, unused_count = [], 0
    runs = list_all_runs(actor).annotate(
        term_count=Count("term_runs"), found_count=Count("term_runs", filter=Q(term_runs__status=TermRun.Status.FOUND))
    )
    for run in runs.order_by("number"):
        counts = card_counts[run.pk]
        outcome_texts = [f"{counts[kind]:,} {phrase}" for kind, phrase in _OUTCOME_PHRASES.items() if counts[kind]]
        if not (outcome_texts or counts["covered"]):
            unused_count += not run.deleted_at
            continue
        edits_text, added_count = _describe_edits(actor, run)
        if run.deleted_at:  # only its terms with decisions remain, so its totals are unknown
            introduction = (
                f"Run {run.number}, since deleted, applied {_describe_method(run)} to {_describe_corpus(run)}. "
                + f"Reviewers made {edits_text}. " * bool(edits_text)
            )
        else:
            introduction = (
                f"Run {run.number} applied {_describe_method(run)} to {format_count(run.term_count, 'term')} in "
                f"{_describe_corpus(run)}. It gave {format_count(counts.total() - added_count, 'card')} for "
                f"{format_count(run.found_count, 'term')}. "
                + f"Reviewers made {edits_text}, which left {format_count(counts.total(), 'card')}. "
                * bool(edits_text)
            )
        paragraphs.append(
            introduction
            + "".join(
                sentence.format(format_count(counts[state], "unjudged card"))
                for state, sentence in _CLOSED_CARD_SENTENCES.items()
                if counts[state]
            )
            + f"Review settled {_join_items(outcome_texts) or 'no other card'}, and left {counts['open']:,} open."
        )
    if unused_count:
        paragraphs.append(f"{format_count(unused_count, 'run')} had no settled card.")
    return paragraphs


def _count_cards_by_state(actor: Actor) -> dict[int, Counter[str]]:
    """Return card counts by run id and state: a `Kind`, "open" or a key of `_CLOSED_CARD_SENTENCES`."""
    state = Case(
        When(resolution__isnull=False, then="resolution__kind"),
        When(IS_UNDECIDED, then=Value("open")),
        When(IS_COVERED, then=Value("covered")),
        When(Q(size=0) | Q(term_run__run__corpus__deleted_at__isnull=False), then=Value("emptied")),
        default=Value("superseded"),
        output_field=CharField(),
    )
    cards = Candidate.objects.filter(term_run__run__project=actor.project, leftover=False, merged=False).order_by()
    counts: dict[int, Counter[str]] = defaultdict(Counter)
    cards = cards.filter(Q(term_run__run__deleted_at=None) | IS_REVIEWABLE).exclude(edit__is_undone=True)
    for run_id, card_state in cards.values_list("term_run__run", state):
        counts[run_id][card_state] += 1
    return counts


def _describe_edits(actor: Actor, run: Run) -> tuple[str, int]:
    """Return a description of the card edits in `run`, and the net number of cards that they added."""
    visible_edits = list_visible_edits(actor).filter(term_run__run=run)
    kind_counts = Counter(visible_edits.values_list("kind", flat=True))
    created_count = Candidate.objects.filter(term_run__run=run, edit__is_undone=False).count()
    edits = [format_count(kind_counts[kind], noun) for kind, noun in _EDIT_NOUNS.items() if kind_counts[kind]]
    return _join_items(edits), created_count - kind_counts[CardEdit.Kind.MERGE]


def _describe_method(run: Run) -> str:
    settings = RunSettings(**run.settings)
    parameters = [
        f"vectors: {PurePath(settings.vectors).name}",
        f"senses a term: {settings.k or 'left to the method'}",
        f"window: {settings.window} words on each side",
    ]
    if settings.method == "word-clustering-2":
        parameters.append(f"neighbours: {settings.neighbours:,}")
    if settings.method == "sparse-coding":
        parameters.append(f"atoms: {settings.atoms:,}{', pruned' * settings.prune_atoms}")
    return f"the method {settings.method} ({'; '.join(parameters)}; seed: {settings.seed})"


def _describe_corpus(run: Run) -> str:
    name = f"“{run.corpus.name}”" + " (since deleted)" * bool(run.corpus.deleted_at)
    if run.labelling_id:
        return f"{name}, kept to the occurrences in which a disambiguator saw none of the known senses"
    return f"{name}, kept to {run.filter_description}" if run.filter_description else name


def _describe_review(actor: Actor) -> str:
    review = build_review_statement(actor)
    if not review.reviewers:
        return ""
    sentences = [
        f"Cards were judged by {format_count(len(review.reviewers), 'reviewer')}: {_join_items(review.reviewers)}."
    ]
    if review.adjudicators:
        sentences.append(f"Disagreements were settled by {_join_items(review.adjudicators)}.")
    if actor.project.hide_suggestions:
        sentences.append("The project was set to hide suggested names and matches from reviewers.")
    kappa_label = "Cohen's kappa" + " (the mean over pairs of reviewers)" * (len(review.reviewers) > 2)
    measures = {"observed agreement": review.observed, kappa_label: review.kappa, "Krippendorff's alpha": review.alpha}
    if measure_texts := [f"{name} was {value:.2f}" for name, value in measures.items() if value is not None]:
        sentences.append(
            f"On {format_count(review.cards, 'card')} judged blind by two or more, {_join_items(measure_texts)}."
        )
    else:
        sentences.append("No card was judged blind by two or more, so agreement was not measured.")
    return " ".join(sentences)


def _join_items(items: Iterable[str]) -> str:
    *first, last = [*items] or [""]
    return f"{', '.join(first)} and {last}" if first else last


def _describe_version() -> str:
    try:
        return f"Sensewright {version('sensewright')}"
    except PackageNotFoundError:  # a checkout that was never installed
        return "Sensewright"
