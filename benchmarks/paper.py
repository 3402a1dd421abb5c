"""Computes the tables of docs/paper.md and updates that file: python -m benchmarks.paper DATA WORK

DATA contains msh-wsd.tar.xz, pubmed/ and clinical/. WORK caches indexes and vectors.
"""

import argparse
import json
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path

from benchmarks.case_studies import CUES, METHODS, iter_case_study_rows
from benchmarks.casi_file import write_casi_file
from curator.cli.file_index import open_or_build_index
from induction.evaluation.config import EVALUATED_METHODS, EvaluationConfig
from induction.evaluation.experiment import evaluate_lineup, evaluate_sweep
from induction.evaluation.results import Evaluation, Score
from induction.index import Index
from sensewright.formats.inventory import read_inventory
from sensewright.formats.options import ReadOptions
from sensewright.progress import ignore_progress
from sensewright.records import TermEntry

DOCUMENT_PATH = Path(__file__).parents[1] / "docs" / "paper.md"
# Table 2 of Dong and Wang: biomedical literature at k = 4 and 5, then clinical notes at k = 5 and 8.
PUBLISHED_AREAS = {
    "sparse-coding": ("0.290", "0.286", "0.160", "0.176"),
    "context-clustering": ("0.251", "0.258", "0.119", "0.138"),
    "word-clustering-1": ("0.280", "0.276", "0.147", "0.174"),
    "word-clustering-2": ("0.231", "0.234", "0.113", "0.122"),
}
Rows = list[list[str]]


class TableBuilder:
    def __init__(self, data_directory: Path, work_directory: Path) -> None:
        self.data_directory, self.work_directory = data_directory, work_directory

    def build_msh_skip_gram_table(self) -> Rows:
        return _compare_with_paper(
            evaluate_lineup(self._msh_index, self._msh_entries, EvaluationConfig((4, 5), "skip-gram")), slice(0, 2)
        )

    def build_msh_counts_table(self) -> Rows:
        return _compare_with_paper(
            evaluate_lineup(self._msh_index, self._msh_entries, EvaluationConfig((4, 5))), slice(0, 2)
        )

    def build_casi_table(self) -> Rows:
        casi, notes = self.work_directory / "casi.txt", self.work_directory / "notes.jsonl"
        if not casi.exists():
            write_casi_file(self.data_directory / "clinical" / "notes.jsonl.xz", self.work_directory)
        entries = read_inventory([casi], ReadOptions(encoding="cp1252")).terms
        evaluation = evaluate_lineup(self._load_index("casi", notes), entries, EvaluationConfig((5, 8)))
        return _compare_with_paper(evaluation, slice(2, 4))

    def build_cases_table(self) -> Rows:
        index = self._load_index(
            "all", self._msh_abstracts, *sorted(self.data_directory.glob("pubmed/abstracts-*.jsonl.xz"))
        )
        terms = [entry.term for entry in self._msh_entries if entry.term.name in CUES]
        return [["term", "sense", "abstracts", *METHODS], *iter_case_study_rows(index, terms)]

    def build_sweep_table(self) -> Rows:
        points: dict[str, list[str]] = {}
        for score in evaluate_sweep(self._msh_index, self._msh_entries, EvaluationConfig()).scores:
            points.setdefault(f"{score.parameter} = {score.value}", []).append(f"{score.area:.3f} / {score.ari:.2f}")
        return [["setting", *EVALUATED_METHODS], *([point, *cells] for point, cells in points.items())]

    @cached_property
    def _msh_entries(self) -> Sequence[TermEntry]:
        return read_inventory([self.data_directory / "msh-wsd.tar.xz"]).terms

    @property
    def _msh_abstracts(self) -> Path:
        path = self.work_directory / "msh.jsonl"
        if not path.exists():
            texts = {
                context.document: context.text
                for entry in self._msh_entries
                for sense in entry.senses
                for context in sense.contexts
            }
            lines = (json.dumps({"id": f"msh-{pmid}", "text": text}) + "\n" for pmid, text in texts.items())
            path.write_text("".join(lines), encoding="utf-8")
        return path

    @property
    def _msh_index(self) -> Index:
        return self._load_index("msh", self._msh_abstracts)

    def _load_index(self, name: str, *files: Path) -> Index:
        return open_or_build_index(files, ReadOptions(), self.work_directory / f"index-{name}", ignore_progress)


def _compare_with_paper(evaluation: Evaluation, columns: slice) -> Rows:
    print(evaluation.data)
    small, large = sorted({score.value for score in evaluation.scores})
    header = ["", f"paper, k = {small}", f"paper, k = {large}", f"k = {small}", f"k = {large}"]
    rows = [[*header, "anchored", "ARI", "B-cubed", "senses found"]]
    for method in EVALUATED_METHODS:
        first, last = (score for score in evaluation.scores if score.method == method)
        published = PUBLISHED_AREAS.get(method, ("",) * 4)[columns]
        other_metrics = (last.anchored_area, last.ari, last.b_cubed, last.senses_found)
        rows.append(
            [method, *published, _format_area(first), _format_area(last), *(f"{value:.2f}" for value in other_metrics)]
        )
    return rows


def _format_area(score: Score) -> str:
    return f"{score.area:.3f} ± {score.spread:.3f}" + (" †" if score.not_above else "")


def _format_markdown(rows: Rows) -> str:
    lines: Iterable[list[str]] = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


TABLES: dict[str, Callable[[TableBuilder], Rows]] = {
    "msh-skip-gram": TableBuilder.build_msh_skip_gram_table,
    "msh-counts": TableBuilder.build_msh_counts_table,
    "casi": TableBuilder.build_casi_table,
    "cases": TableBuilder.build_cases_table,
    "sweep": TableBuilder.build_sweep_table,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--only", nargs="+", choices=TABLES, default=list(TABLES))
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    builder = TableBuilder(args.data, args.work)
    for name in args.only:
        table = _format_markdown(TABLES[name](builder))
        print(name, table, sep="\n", flush=True)
        document = DOCUMENT_PATH.read_text(encoding="utf-8")
        DOCUMENT_PATH.write_text(re.sub(rf"(?<=<!-- {name} -->\n\n)(\|.*\n)*", table, document), encoding="utf-8")


if __name__ == "__main__":
    main()
