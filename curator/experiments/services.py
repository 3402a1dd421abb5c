"""Starting, listing and reading experiments. Each is a job whose row stores its configuration and result."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from typing import Any, Generic, TypeVar

import msgspec
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from curator.experiments.tables import build_evaluation_table, build_homonym_table
from curator.imports.vector_files import list_vector_choices
from curator.jobs import queue
from curator.jobs.registry import Step
from curator.models import Job
from curator.web.api_schemas import validate_choice
from curator.web.tables import Table
from induction.evaluation.config import EvaluationConfig
from induction.evaluation.results import Evaluation
from induction.homonyms.config import HomonymExperimentConfig
from induction.homonyms.results import HomonymExperimentResult
from induction.parameters import build_settings
from induction.vectors import TRAINED_SOURCES
from inventory.actor import Actor
from inventory.models import Corpus
from inventory.queries.corpora import list_project_corpora
from inventory.queries.data_sets import compute_term_sizes
from inventory.queries.terms import list_project_terms
from sensewright.errors import UserError, check_version
from sensewright.formats.term_list import parse_terms

Config = TypeVar("Config", EvaluationConfig, HomonymExperimentConfig)
Result = TypeVar("Result", Evaluation, HomonymExperimentResult)

EVALUATION_TITLES: dict[str, str] = {Step.EVALUATE_LINEUP: "Line-up", Step.EVALUATE_SWEEP: "Sweep"}


@dataclass(frozen=True)
class ExperimentType(Generic[Config, Result]):
    name: str
    steps: tuple[str, ...]
    config_class: type[Config]
    result_class: type[Result]
    result_key: str  # stored in `Job.result`
    table_builder: Callable[[Job, Result, bool], Table]

    def list_jobs(self, actor: Actor) -> QuerySet[Job]:
        return queue.list_project_jobs(actor).filter(step__in=self.steps).select_related("created_by")

    def get_job(self, actor: Actor, job_id: int) -> Job:
        return get_object_or_404(self.list_jobs(actor), pk=job_id)

    def load_config(self, job: Job) -> Config:
        return msgspec.convert(job.params["plan"], self.config_class)

    def load_result(self, job: Job) -> Result | None:
        """Decode the result of `job`, or return None if the job is not done."""
        if not (stored_result := job.result.get(self.result_key)):
            return None
        check_version(f"this {self.name}", stored_result["version"], self.result_class.version)
        return msgspec.convert(stored_result, self.result_class)

    def build_table(self, job: Job, *, detailed: bool) -> Table:
        """Return the summary of `job` or, if `detailed`, every curve point or bootstrap sample."""
        if (result := self.load_result(job)) is None:
            raise UserError(f"This {self.name} has no result, since its job is not done.")
        return self.table_builder(job, result, detailed)


EVALUATIONS = ExperimentType(
    "evaluation", tuple(EVALUATION_TITLES), EvaluationConfig, Evaluation, "evaluation", build_evaluation_table
)
HOMONYM_EXPERIMENTS = ExperimentType(
    "experiment",
    (Step.EVALUATE_HOMONYMS,),
    HomonymExperimentConfig,
    HomonymExperimentResult,
    "outcome",
    build_homonym_table,
)


def start_evaluation(actor: Actor, step: str, corpus_id: int, values: Mapping[str, Any]) -> Job:
    """Queue a line-up or a sweep. `values` maps parameter names to their values."""
    corpus = _get_corpus(actor, corpus_id)
    config = build_settings(EvaluationConfig, {**values, "ks": sorted(set(values["ks"]))})
    if step == Step.EVALUATE_SWEEP and len(config.ks) > 1:
        raise UserError("A sweep varies each setting round one k, so give only one.")
    config.select_terms([(term.name, term.contexts) for term in compute_term_sizes(actor)])
    return _start_job(actor, step, f"{EVALUATION_TITLES[step]} on {corpus.name}", config, corpus)


def start_homonym_experiment(actor: Actor, corpus_id: int | None, term_list: str, values: Mapping[str, Any]) -> Job:
    """Queue the experiment on `term_list`, one term per line. The corpus only trains vectors."""
    corpus = None if corpus_id is None else _get_corpus(actor, corpus_id)
    terms = [term.name for term in parse_terms(term_list)] if term_list.strip() else []
    config = build_settings(HomonymExperimentConfig, {**values, "terms": terms})
    if not set(config.vectors) & set(TRAINED_SOURCES):
        corpus = None
    elif corpus is None:
        raise UserError("Counts and skip-gram are trained on a corpus, so import one or choose other vectors.")
    config.select_terms(list(list_project_terms(actor).values_list("name", flat=True)))
    suffix = f" and {len(config.terms) - 4} more" if len(config.terms) > 4 else ""
    title = f"Homonyms: {', '.join(name[:30] for name in config.terms[:4]) or 'all terms'}{suffix}"
    return _start_job(actor, Step.EVALUATE_HOMONYMS, title, config, corpus, corpus_name=corpus and corpus.name)


def _get_corpus(actor: Actor, corpus_id: int) -> Corpus:
    if (corpus := list_project_corpora(actor).filter(pk=corpus_id).first()) is None:
        raise UserError(f"'corpus_id' must identify a corpus of this project, got {corpus_id}.")
    return corpus


def _start_job(actor: Actor, step: str, title: str, config: Config, corpus: Corpus | None, **params: Any) -> Job:
    for name in [config.vectors] if isinstance(config.vectors, str) else config.vectors:
        validate_choice("vectors", name, dict(list_vector_choices(actor)))  # never a path on the server
    return queue.start_job(actor, step, title, {"plan": asdict(config), "corpus": corpus and corpus.pk, **params})
