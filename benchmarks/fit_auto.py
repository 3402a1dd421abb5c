"""Fits the default method's weights on the tuning terms: python -m benchmarks.fit_auto BENCH WORK

Each round clusters every term with the previous round's weights, and trains on the intermediate states.
"""

import argparse
import json
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from benchmarks.tasks import BenchmarkTask
from induction.expansion.name_similarity import normalize_long_form
from induction.index import find_occurrences
from induction.methods.auto.assignment import OccurrenceAssigner
from induction.methods.auto.candidate_selection import MAX_CANDIDATES, select_candidates
from induction.methods.auto.clustering import cluster_passages, iter_clustering_steps
from induction.methods.auto.clusters import Clusters, build_membership_matrix
from induction.methods.auto.long_forms import MAX_SCORED_LONG_FORMS, compute_softmax_with_null
from induction.methods.auto.membership import build_sample_membership_pairs
from induction.methods.auto.merging import build_merge_pairs
from induction.methods.auto.passages import group_into_passages
from induction.methods.auto.sample import PassageSample
from induction.methods.auto.term_inducer import TermInducer
from induction.methods.auto.weights import WEIGHTS_FILE, Network, Weights

TASK_WEIGHTS = {"msh": 1.2, "pubmed": 1.2, "clinical": 0.6, "half-defined": 0.4, "pseudo-clinical": 0.6}
MAX_PASSAGES = 700
ROUND_COUNT = 3
ENSEMBLE_SIZE = 5  # networks averaged for the merge model
SAMPLE_SIZE = 300_000  # training examples sampled per network

Examples = tuple[np.ndarray, np.ndarray, np.ndarray]  # features, target probabilities, weights


@dataclass
class LabelledTerm:
    task: str
    inducer: TermInducer
    senses: list[str]
    sense: np.ndarray  # (occurrences,): an index into `senses`, or -1
    weight: float

    def compute_votes(self, sample: PassageSample) -> np.ndarray:
        """Return sense votes of shape (passages, senses). Each passage's vote is split among its labels."""
        passages = sample.passages
        sense = self.sense[self.inducer.occurrences.first.searchsorted(passages.occurrences.first)]
        counts = build_membership_matrix(passages.passage_indices) @ np.eye(len(self.senses) + 1)[sense, :-1]
        return counts / counts.sum(axis=1, keepdims=True).clip(1)

    def build_samples(self) -> list[PassageSample]:
        """Return the full sample and one subsampled by sense, which varies the sense proportions."""
        inducer = self.inducer
        selected = inducer.select_random_passages(inducer.list_eligible_occurrences(), MAX_PASSAGES)
        rng = inducer.workspace.create_rng(inducer.occurrences.term)
        sense = np.full(inducer.passage_indices[-1] + 1, -1)
        np.maximum.at(sense, inducer.passage_indices, self.sense)
        keep_mask = rng.random(len(sense)) < rng.uniform(0.15, 1, len(self.senses) + 1)[sense]
        return [
            inducer.build_sample(selected),
            inducer.build_sample(selected[keep_mask[inducer.passage_indices[selected]]]),
        ]


class CosineBaseline(Network):
    """The initial model, which returns the first feature, a cosine similarity, as the probability."""

    def __call__(self, features: np.ndarray) -> np.ndarray:
        return features[:, 0].clip(0, 1)


def iter_labelled_terms(task: BenchmarkTask, weights: Weights) -> Iterator[LabelledTerm]:
    workspace, terms = task.build_workspace(), [term for term in task.tuning_terms if task.gold[term.name]]
    pubmed_task = BenchmarkTask("pubmed", task.bench_directory, task.work_directory)
    for term in terms:
        occurrences, gold = find_occurrences(task.index, term), task.gold[term.name]
        inducer, documents = (
            TermInducer(workspace, occurrences, weights),
            task.index.read_column("id", occurrences.document),
        )
        labels = [gold.get(span) for span in zip(documents, occurrences.start.tolist(), strict=True)]
        if task.name == "half-defined":  # also label the first occurrence in each abstract that kept its definition
            sense_by_document = {document: sense for (document, _), sense in pubmed_task.gold[term.name].items()}
            for row in np.unique(occurrences.document, return_index=True)[1]:
                if inducer.expansions.defined_long_forms[row] >= 0:
                    labels[row] = sense_by_document.get(documents[row])
        senses = sorted({label for label in labels if label})
        sense = np.array([senses.index(label) if label else -1 for label in labels])
        yield LabelledTerm(task.name, inducer, senses, sense, TASK_WEIGHTS[task.name] / len(terms))


def fit_long_form(terms: list[LabelledTerm]) -> Network:
    """Fit a conditional logit that selects a passage's sense among the term's long forms and none."""
    cases = []
    for term in terms:
        inducer = term.inducer
        labelled = np.flatnonzero((term.sense >= 0) & (inducer.expansions.defined_long_forms < 0))
        passages = group_into_passages(
            inducer.workspace.index,
            inducer.occurrences[np.isin(inducer.passage_indices, inducer.passage_indices[labelled])],
        )
        columns = [
            *inducer.long_form_prototypes.compute_features(inducer.view_builder.build_views(passages)),
            np.float32(1),
        ]
        features = np.stack(np.broadcast_arrays(*columns), axis=-1)
        sense = term.sense[labelled[np.unique(inducer.passage_indices[labelled], return_index=True)[1]]]
        keys = np.array(
            [normalize_long_form(form.name) for form in inducer.expansions.long_forms[:MAX_SCORED_LONG_FORMS]]
        )
        is_correct = np.array([normalize_long_form(name) for name in term.senses])[sense, None] == keys
        weight = np.bincount(sense)[sense] ** -0.5  # upweight rare senses
        cases.append((features, is_correct, weight / weight.sum() / len(terms)))

    def compute_loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        total, gradient = 1e-4 * weights @ weights, 2e-4 * weights
        for features, is_correct, weight in cases:
            probabilities = compute_softmax_with_null((features @ weights.astype(np.float32)).astype(float))
            likelihoods = np.where(
                is_correct.any(axis=1), (probabilities * is_correct).sum(axis=1), 1 - probabilities.sum(axis=1)
            )
            total -= weight @ np.log(likelihoods + 1e-12)
            errors = (probabilities - is_correct) * weight[:, None]
            gradient += errors.ravel().astype(np.float32) @ features.reshape(-1, len(weights))
        return total, gradient

    coefficients = minimize(compute_loss, np.zeros(cases[0][0].shape[-1]), jac=True, method="BFGS", tol=1e-3).x
    return Network((coefficients[:, None].astype(np.float32),))


def build_pair_examples(clusters: Clusters, counts: np.ndarray) -> Examples:
    pairs, cluster_votes = build_merge_pairs(clusters), build_membership_matrix(clusters.labels) @ counts
    smaller_votes, larger_votes = cluster_votes[pairs.smaller], cluster_votes[pairs.larger]
    labelled = smaller_votes.sum(axis=1), larger_votes.sum(axis=1)
    same_sense_probability = (smaller_votes * larger_votes).sum(axis=1) / (labelled[0] * labelled[1] + 1e-9)
    return pairs.features, same_sense_probability, np.minimum(*labelled) ** 0.75


def build_membership_examples(clusters: Clusters, counts: np.ndarray) -> Examples:
    choices = build_sample_membership_pairs(clusters)
    passage_votes = counts[choices.passage_indices]
    is_member = clusters.labels[choices.passage_indices] == choices.cluster_indices
    other_votes = (build_membership_matrix(clusters.labels) @ counts)[
        choices.cluster_indices
    ] - passage_votes * is_member[:, None]
    targets = ((other_votes * passage_votes).sum(axis=1) / (other_votes.max(axis=1) + 1e-9)) ** 2
    return choices.features, targets, passage_votes.sum(axis=1) * (other_votes.sum(axis=1) > 1e-6)


def build_occurrence_examples(term: LabelledTerm, sample: PassageSample, weights: Weights) -> Examples:
    """Return assignment examples. A card's sense is the most frequent label among its passages."""
    inducer, clusters = term.inducer, cluster_passages(sample, weights)
    cards = select_candidates(clusters, weights, MAX_CANDIDATES).cluster_indices
    rows = np.flatnonzero(np.isin(inducer.passage_indices, inducer.passage_indices[term.sense >= 0]))
    assigner = OccurrenceAssigner(inducer.view_builder, clusters, cards, weights)
    features = assigner.compute_evidence(
        inducer.occurrences[rows], inducer.expansions.defined_long_forms[rows]
    ).build_features()
    votes = (build_membership_matrix(clusters.labels) @ term.compute_votes(sample))[cards]
    is_majority = votes >= votes.max(axis=1, keepdims=True)
    sense = term.sense[rows]
    targets = (is_majority / is_majority.sum(axis=1, keepdims=True)).T[sense]
    weight = np.outer(sense >= 0, votes.sum(axis=1) > 0)
    return features.reshape(-1, features.shape[-1]), targets.ravel(), weight.ravel()


def pool_examples(examples: list[Examples], total_weight: float) -> Examples:
    features, probabilities, weights = map(np.concatenate, zip(*examples, strict=True))
    has_weight = weights > 0
    return (features[has_weight], probabilities[has_weight], weights[has_weight] * total_weight / max(weights.sum(), 1))


def fit_network(examples: list[Examples], hidden_units: int, l2_penalty: float, network_count: int = 1) -> Network:
    """Average the log-odds of `network_count` networks into one wider network, to reduce seed variance."""
    pooled = pool_examples(examples, 1)
    hidden_layers, output_layers = zip(
        *(_fit_layers(pooled, hidden_units, l2_penalty, seed) for seed in range(network_count)), strict=True
    )
    output_layer = (
        np.vstack([*(layer[:-1] for layer in output_layers), sum(layer[-1] for layer in output_layers)]) / network_count
    )
    return Network((np.hstack(hidden_layers).astype(np.float32), output_layer.astype(np.float32)))


def _fit_layers(examples: Examples, hidden_units: int, l2_penalty: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
    features, probabilities, weights = examples
    rng = np.random.default_rng(seed)
    sampled_rows = rng.choice(len(probabilities), SAMPLE_SIZE, p=weights / weights.sum())
    features, labels = (
        features[sampled_rows].astype(np.float32),
        rng.random(SAMPLE_SIZE) < probabilities[sampled_rows],
    )
    mean, scale = features.mean(axis=0), features.std(axis=0) + 0.02
    model = MLPClassifier(
        (hidden_units,), alpha=l2_penalty, batch_size=500, max_iter=5, warm_start=True, random_state=seed
    )
    for rate in (4e-3, 1e-3, 2e-4):
        model.set_params(learning_rate_init=rate).fit((features - mean) / scale, labels)
    (hidden, output), (hidden_bias, output_bias) = model.coefs_, model.intercepts_
    hidden_layer = np.vstack([hidden / scale[:, None], hidden_bias - mean / scale @ hidden])
    return hidden_layer, np.vstack([output, output_bias])


def fit_weights(tasks: list[BenchmarkTask]) -> Weights:
    weights = Weights(*[CosineBaseline(())] * 4)
    terms = [term for task in tasks for term in iter_labelled_terms(task, weights)]
    # Only in these tasks are the labels long forms that occur in the corpus.
    long_form_terms = [term for term in terms if term.task in ("pubmed", "half-defined")]
    weights = replace(weights, long_form=fit_long_form(long_form_terms))
    for term in terms:
        term.inducer.weights = weights
    samples = [(term, sample) for term in terms for sample in term.build_samples()]
    merge_examples, membership_examples = [], []
    for round_number in range(1, ROUND_COUNT + 1):
        for term, sample in samples:
            counts, steps = term.compute_votes(sample), list(iter_clustering_steps(sample, weights))
            merge_examples.append(
                pool_examples([build_pair_examples(step, counts) for step in steps[:-1]], round_number * term.weight)
            )
            membership_examples.append(
                pool_examples(
                    [build_membership_examples(step, counts) for step in steps[3::5]], round_number * term.weight
                )
            )
        same_sense = fit_network(merge_examples, 32, 1, ENSEMBLE_SIZE if round_number == ROUND_COUNT else 1)
        weights = replace(weights, same_sense=same_sense, belongs=fit_network(membership_examples, 24, 0.7))
    assignment_examples = [
        pool_examples([build_occurrence_examples(term, sample, weights)], term.weight) for term, sample in samples
    ]
    return replace(weights, occurrence=fit_network(assignment_examples, 8, 0.02))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bench", type=Path, help="the directory of prepare.py and score.py")
    parser.add_argument("work", type=Path, help="caches the tasks and their indexes")
    args = parser.parse_args()
    warnings.simplefilter("ignore", ConvergenceWarning)
    with threadpool_limits(1):
        weights = fit_weights([BenchmarkTask(name, args.bench, args.work) for name in TASK_WEIGHTS])
    lines = []
    for field in fields(weights):
        layers = [layer.astype(float).round(4).tolist() for layer in getattr(weights, field.name).layers]
        lines.append(f'"{field.name}": {json.dumps(layers, separators=(",", ":"))}')
    WEIGHTS_FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
