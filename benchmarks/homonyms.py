"""Computes the tables of docs/homonyms.md: python -m benchmarks.homonyms BENCH WORK [--only TABLE...]

It reads the `data` directory next to BENCH, and caches indexes and vectors in WORK. The tables `msh` and
`clinical` require the spaCy model en_core_web_md.
"""

import argparse
import csv
import lzma
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from benchmarks.clinical_casi import write_clinical_casi
from benchmarks.tasks import BenchmarkTask as BenchTask
from curator.cli.file_index import open_or_build_index
from induction.homonyms.bootstrap import draw_samples
from induction.homonyms.classifier import MeanDifferenceClassifier
from induction.homonyms.config import HomonymExperimentConfig
from induction.homonyms.experiment import TermDataset, run_experiment, run_trial
from induction.homonyms.results import HomonymExperimentResult, Quartiles, compute_quartiles
from induction.homonyms.roc import compute_auc
from induction.index import Index
from sensewright.formats.inventory import read_inventory
from sensewright.formats.options import ReadOptions
from sensewright.progress import ignore_progress

HOMONYMS = ("Cilia", "Follicle", "Moles", "Plaque")
VECTORS = ("en_core_web_md", "counts")
STOP_WORDS = {False: "withstopwords", True: "nostopwords"}


def report_published(bench_directory: Path, work_directory: Path) -> None:
    """Print our classifier's AUCs on the author's vectors, and the published AUCs."""
    directory = bench_directory.parent / "data" / "homonyms"
    for filtered, name in STOP_WORDS.items():
        medians = [f"{np.median(compute_published_aucs(directory, filtered, seed)):.4f}" for seed in range(5)]
        print(f"ours, {name}: {_format_aucs(compute_published_aucs(directory, filtered))}; by seed:", *medians)
        print(f"midpoint on the wrong axis: {_format_aucs(_iter_wrong_axis_aucs(directory, filtered))}")
    for file in ("auc_bootstrap.csv", "msh_wsd_auc_bootstrap.csv"):
        rows = _read_rows(directory / file)
        for column in list(rows[0])[:-1]:
            print(f"{file}, {column}: {_format_aucs(float(row[column]) for row in rows)}")


def compute_published_aucs(directory: Path, filtered: bool, seed: int = 0) -> list[float]:
    tasks = _iter_published_tasks(directory, filtered)
    return [
        value
        for task, vectors in tasks
        for value in run_trial(task, vectors, HomonymExperimentConfig(seed=seed), "", filtered).aucs
    ]


def _iter_wrong_axis_aucs(directory: Path, filtered: bool) -> Iterator[float]:
    """Yield AUCs with the midpoint recycled down the columns, as when R subtracts a vector from a matrix."""
    for task, vectors in _iter_published_tasks(directory, filtered):
        for repeats in draw_samples(
            task.labels, task.documents, HomonymExperimentConfig.samples, np.random.default_rng(0)
        ):
            first, second = MeanDifferenceClassifier.fit(vectors, task.labels, repeats).means
            held_out = vectors[repeats == 0]
            midpoint = np.resize((first + second) / 2, held_out.shape[::-1]).T
            yield compute_auc((held_out - midpoint) @ (first - second), task.labels[repeats == 0] == 0)


def _iter_published_tasks(directory: Path, filtered: bool) -> Iterator[tuple[TermDataset, np.ndarray]]:
    rows = _read_rows(directory / f"vectors_sci_{STOP_WORDS[filtered]}.csv.xz")
    vectors = {row["pubmedid"]: np.array(list(row.values())[1:], float) for row in rows}
    labelled = [row for row in _read_rows(directory / "annotations.csv") if row["pubmedid"] in vectors]
    for term in sorted({row["task"] for row in _read_rows(directory / "auc_bootstrap.csv")}):
        senses = term.split(".")
        term_rows = [row for row in labelled if row["label"] in senses]
        labels, pmids = ([senses.index(row["label"]) for row in term_rows], [row["pubmedid"] for row in term_rows])
        yield (
            TermDataset(term, senses, [], np.array(labels), np.array(pmids)),
            np.array([vectors[pmid] for pmid in pmids]),
        )


def report_msh(bench_directory: Path, work_directory: Path) -> None:
    entries = read_inventory([bench_directory.parent / "data" / "msh-wsd.tar.xz"]).terms
    _print_results(
        run_experiment(
            entries, HomonymExperimentConfig(HOMONYMS, VECTORS), load_abstracts_index(bench_directory, work_directory)
        )
    )


def report_clinical(bench_directory: Path, work_directory: Path) -> None:
    task = BenchTask("clinical", bench_directory, work_directory)
    entries = read_inventory([write_clinical_casi(task.directory, work_directory / "clinical-casi.txt")]).terms
    _print_results(run_experiment(entries, HomonymExperimentConfig(vectors=VECTORS, senses=2), task.index))
    print("With counts from the abstracts, which have not seen these notes:")
    _print_results(
        run_experiment(
            entries, HomonymExperimentConfig(senses=2), load_abstracts_index(bench_directory, work_directory)
        )
    )


def load_abstracts_index(bench_directory: Path, work_directory: Path) -> Index:
    directory = work_directory / "abstracts-index"
    files = sorted((bench_directory.parent / "data" / "pubmed").glob("abstracts-*.jsonl.xz"))
    return open_or_build_index(files, ReadOptions(), directory, ignore_progress)


def _read_rows(path: Path) -> list[dict[str, str]]:
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8", newline="") as file:
        lines: Iterable[str] = file
        return list(csv.DictReader(lines, delimiter=";"))


def _format_quartiles(aucs: Quartiles) -> str:
    return f"{aucs.median:.3f} ({aucs.lower:.3f} to {aucs.upper:.3f})"


def _format_aucs(aucs: Iterable[float]) -> str:
    return _format_quartiles(compute_quartiles(aucs))


def _print_results(result: HomonymExperimentResult) -> None:
    for term in result.terms:
        medians = (f"{trial.quartiles.median:.3f}" for trial in term.trials)
        print(term.term, [count for _, count in term.senses], *medians)
    print(f"{len(result.terms)} terms; left out: {result.left_out}")
    for row in result.compute_summaries():
        gains = (f"{gain or 0:+.1f}" for gain in (row.gain_from_vectors, row.gain_from_filtering))
        print(
            row.vectors, STOP_WORDS[row.filtered], _format_quartiles(row.auc), "gains from vectors, filtering:", *gains
        )


TABLES = {"published": report_published, "msh": report_msh, "clinical": report_clinical}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bench", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--only", nargs="+", choices=TABLES, default=list(TABLES))
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    for name in args.only:
        print(f"\n{name}")
        TABLES[name](args.bench, args.work)


if __name__ == "__main__":
    main()
