"""Labelled tasks for fitting and scoring the default method, prepared and indexed once in a work directory.

Two tasks are derived from the three in `BENCH_TASKS`. `half-defined` is `pubmed` with the definitions kept
in half of the abstracts, which is closer to real text. `pseudo-clinical` abbreviates two-word phrases.
"""

import csv
import lzma
import random
import re
import subprocess
import sys
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from types import ModuleType

from induction.index import Index, build_index
from induction.index.manifest import read_manifest
from induction.pipeline.runner import prepare_workspace
from induction.settings import RunSettings
from induction.stop_words import STOP_WORDS
from induction.workspace import Workspace
from sensewright.formats.corpus import read_corpus
from sensewright.terms import Term

BENCH_TASKS = ("msh", "pubmed", "clinical")
DERIVED_TASKS = {"half-defined": "pubmed", "pseudo-clinical": "clinical"}
_PSEUDO_TERM_COUNT = 130

Span = tuple[str, int]  # document id and character offset


@dataclass(frozen=True)
class BenchmarkTask:
    name: str
    bench_directory: Path
    work_directory: Path

    @cached_property
    def directory(self) -> Path:
        directory = self.work_directory / self.name
        if not (directory / "gold.tsv").exists():
            options = [self.name, directory]
            if self.name in DERIVED_TASKS:
                options = [DERIVED_TASKS[self.name], directory, "--definitions", self._write_hidden_long_forms()]
            subprocess.run([sys.executable, self.bench_directory / "prepare.py", *map(str, options)], check=True)
        return directory

    @cached_property
    def terms(self) -> list[Term]:
        """All terms. Even indices are for tuning, and odd indices are held out."""
        if self.name == "half-defined":
            return BenchmarkTask("pubmed", self.bench_directory, self.work_directory).terms
        return [Term.from_name(name) for name in (self.directory / "terms.txt").read_text("utf-8").splitlines()]

    @property
    def tuning_terms(self) -> list[Term]:
        """The terms to fit on. `pseudo-clinical` is never scored, so it has no held-out terms."""
        return self.terms if self.name == "pseudo-clinical" else self.terms[::2]

    @cached_property
    def gold(self) -> dict[str, dict[Span, str]]:
        gold: dict[str, dict[Span, str]] = defaultdict(dict)
        with (self.directory / "gold.tsv").open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file, delimiter="\t"):
                gold[row["term"]][row["doc"], int(row["start"])] = row["sense"]
        return gold

    @cached_property
    def index(self) -> Index:
        corpus, directory = self.directory / "corpus.jsonl", self.work_directory / f"{self.name}-index"
        return Index(directory) if read_manifest(directory) else build_index(read_corpus([corpus]), directory)

    def build_workspace(self, seed: int = 0) -> Workspace:
        return prepare_workspace(self.index, RunSettings(seed=seed))

    def import_bench_script(self, name: str) -> ModuleType:
        if str(self.bench_directory) not in sys.path:
            sys.path.append(str(self.bench_directory))
        return import_module(name)

    def _write_hidden_long_forms(self) -> Path:
        if self.name == "half-defined":
            with lzma.open(
                self.bench_directory.parent / "data/pubmed/definitions.tsv.xz", "rt", encoding="utf-8"
            ) as file:
                rows = [row for row in list(csv.reader(file, delimiter="\t"))[1:] if zlib.crc32(row[0].encode()) % 2]
        else:
            existing_terms = {
                term.name for term in BenchmarkTask("clinical", self.bench_directory, self.work_directory).terms
            }
            rows = _generate_pseudo_abbreviations(
                self.import_bench_script("prepare").read_corpus("clinical"), existing_terms
            )
        path = self.work_directory / f"{self.name}.tsv.xz"
        with lzma.open(path, "wt", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter="\t").writerows([("doc", "term", "long_form", "sense"), *rows])
        return path


def _generate_pseudo_abbreviations(corpus: Iterable[tuple[str, str]], existing_terms: set[str]) -> list[Sequence[str]]:
    """Return definition rows that map pairs of initials to likely noun phrases with no shared stem."""
    documents, phrase_counts, boundary_counts = defaultdict(set), Counter[str](), Counter[str]()
    for document, text in corpus:
        for first_word, second_word, next_word in re.findall(
            r"\b(?=([a-z]{3,}) ([a-z]{3,})\b(?: ([a-z]+))?)", text.lower()
        ):
            is_verb_phrase = first_word.endswith(("ed", "ly", "s", "patient")) or second_word.endswith(
                ("ed", "ly", "al", "ic")
            )
            if not is_verb_phrase and STOP_WORDS.isdisjoint((first_word, second_word)):
                documents[f"{first_word} {second_word}"].add(document)
                phrase_counts[f"{first_word} {second_word}"] += 1
                boundary_counts[f"{first_word} {second_word}"] += not next_word or next_word in STOP_WORDS
    by_initials = defaultdict(list)
    for phrase, phrase_documents in documents.items():
        if 2 <= len(phrase_documents) <= 500 and boundary_counts[phrase] >= 0.3 * phrase_counts[phrase]:
            by_initials["".join(word[0] for word in phrase.upper().split())].append(phrase)

    rng, rows = random.Random(0), []
    terms = [term for term, phrases in sorted(by_initials.items()) if len(phrases) >= 50 and term not in existing_terms]
    for term in rng.sample(terms, min(len(terms), _PSEUDO_TERM_COUNT)):
        phrases, senses, stems = by_initials[term], [], set[str]()
        for phrase in rng.choices(phrases, [len(documents[candidate]) for candidate in phrases], k=rng.randint(5, 14)):
            if stems.isdisjoint(phrase_stems := {word[:4] for word in phrase.split()}):
                stems |= phrase_stems
                senses.append(phrase)
        if sum(len(documents[phrase]) for phrase in senses) >= 60:
            rows += [(document, term, phrase, phrase) for phrase in senses for document in sorted(documents[phrase])]
    return rows
