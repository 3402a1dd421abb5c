"""Times each workflow step through pages, API, commands and Python, on a small and a large corpus.

The corpora are perturbed copies, and the terms are their most frequent abbreviations, so neither is tuned.
"""

import json
import random
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec
import requests

import sensewright
from benchmarks.harness import BenchmarkContext, Metric
from benchmarks.large_corpus import iter_perturbed_records
from tests.support.app_instance import AppInstance, PageClient

Steps = dict[str, Callable[[], object]]
CORPUS_SIZES = (2_000, 40_000)
_TERM_COUNT = 10


def measure_metrics(context: BenchmarkContext) -> Iterator[Metric]:
    for size in CORPUS_SIZES:
        directory = context.scratch_directory / f"features-{size}"
        terms = _write_inputs(context.corpus, directory, size)
        with closing(AppInstance(directory)) as site:
            site.start_server()
            for interface, build_steps in (
                ("page", _build_page_steps),
                ("API", _build_api_steps),
                ("command", _build_command_steps),
                ("Python", _build_python_steps),
            ):
                for step, run_step in build_steps(site, directory, terms).items():
                    start_time = time.perf_counter()
                    run_step()
                    yield Metric(f"{size:,} documents, {interface}: {step}", time.perf_counter() - start_time, "s")


def _write_inputs(corpus: Path, directory: Path, size: int) -> list[str]:
    records = list(islice(iter_perturbed_records(corpus, 1, random.Random(size)), size))
    definition_counts = Counter(
        short_form for record in records for short_form in re.findall(r"\(([A-Z]{2,3})\)", record["text"])
    )
    terms = [term for term, _ in definition_counts.most_common(_TERM_COUNT)]
    directory.mkdir()
    (directory / "corpus.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(records))
    (directory / "terms.txt").write_text("\n".join(terms), encoding="utf-8")
    return terms


def _build_page_steps(site: AppInstance, directory: Path, terms: list[str]) -> Steps:
    admin = PageClient(site).sign_up(site.get_setup_link(), "admin")
    admin.post("/", name="Pages")

    def build_job_step(path: str, **form: object) -> Callable[[], object]:
        return lambda: admin.wait_for_page_jobs(admin.post(f"/p/1/{path}", **form).url)

    def release_and_train() -> None:
        build_job_step("releases/new/")()
        admin.wait_for_page_jobs("/p/1/label/model/")

    def accept_every_card() -> None:
        for number in range(1, len(terms) + 1):
            state_match = re.search(
                r'<script type="application/json">(.*?)</script>', admin.get(f"/p/1/review/{number}/").text
            )
            for card in json.loads(state_match[1])["cards"]:
                if card["name"]:
                    verdict = {"kind": "new", "name": card["name"], "token": "accepted"}
                    admin.post(f"/p/1/cards/{card['id']}/verdict/", json=verdict)

    return {
        "import": build_job_step(
            "imports/corpus/", files={"files": ("corpus.jsonl", (directory / "corpus.jsonl").read_bytes())}
        ),
        "find senses": build_job_step("runs/new/", corpus=1, terms="\n".join(terms), start=""),
        "rank terms": build_job_step("runs/survey/"),
        "judge every named card": accept_every_card,
        "release and train": release_and_train,
        "export with contexts": lambda: admin.post("/p/1/export/", format="json", contexts="on"),
        "label a sentence": lambda: admin.post("/p/1/label/", text=f"The {terms[0]} was measured."),
        "label the corpus": build_job_step("label/corpora/", corpus=1),
    }


def _build_api_steps(site: AppInstance, directory: Path, terms: list[str]) -> Steps:
    token_script = (
        "from inventory.actions.tokens import create_token; print(create_token(User.objects.get(), 'Timing'))"
    )
    session = requests.Session()
    session.headers["Authorization"] = f"Bearer {site.run_python(token_script)}"
    projects_url = f"{site.url}/api/projects"
    project_id = session.post(projects_url, json={"name": "API"}).json()["id"]

    def call_api(method: str, path: str, **arguments: Any) -> Any:
        response = session.request(method, f"{projects_url}/{project_id}/{path}", **arguments)
        response.raise_for_status()
        return response.json()

    def run_job(path: str, **arguments: Any) -> None:
        """Poll as a page does until the newest job is done, because a release starts a training job."""
        call_api("POST", path, **arguments)
        while (state := call_api("GET", "jobs?limit=1")["items"][0]["state"]) != "done":
            assert state in ("queued", "running", "waiting"), f"The job of {path} is {state}."
            time.sleep(0.2)

    @cache
    def get_corpus_id() -> int:
        return call_api("GET", "corpora")["items"][0]["id"]

    def accept_every_card() -> None:
        for term_run in call_api("GET", "term-runs")["items"]:
            for card in (item["card"] for item in call_api("GET", f"term-runs/{term_run['id']}/cards")["items"]):
                if card["name"] and not card["leftover"]:
                    call_api("PUT", f"cards/{card['id']}/verdict", json={"kind": "new", "name": card["name"]})

    upload = {"files": ("corpus.jsonl", (directory / "corpus.jsonl").read_bytes())}
    return {
        "import": lambda: run_job("imports/corpus", files=upload),
        "find senses": lambda: run_job("runs", json={"corpus_id": get_corpus_id(), "terms": terms}),
        "rank terms": lambda: run_job(f"corpora/{get_corpus_id()}/survey"),
        "judge every named card": accept_every_card,
        "release and train": lambda: run_job("releases", json={}),
        "export with contexts": lambda: call_api("POST", "exports", json={"format": "json", "contexts": True}),
        "label a sentence": lambda: call_api("POST", "label", json={"text": f"The {terms[0]} was measured."}),
        "label the corpus": lambda: run_job(f"corpora/{get_corpus_id()}/label"),
    }


def _build_command_steps(site: AppInstance, directory: Path, terms: list[str]) -> Steps:
    corpus, release, model = (directory / "corpus.jsonl", directory / "release.json", directory / "model.sensewright")
    terms_option, project_option = ("--terms", directory / "terms.txt"), ("--project", "Pages")
    commands = {
        "import": ("import", "corpus", corpus, "--project", "Commands"),
        "find senses": ("run", "--project", "Commands", *terms_option),
        "index and find senses": ("induce", corpus, *terms_option, "--out", directory / "out"),
        "definitions": ("definitions", corpus),
        "release": ("release", *project_option),
        "export with contexts": ("export", release, *project_option, "--with-contexts"),
        "train": ("train", release, "--out", model),
        "label the corpus": ("label", corpus, "--model", model, "--out", directory / "labels.tsv"),
        "backup": ("backup", directory / "backup.tar"),
    }
    return {step: lambda arguments=arguments: site.run_command(*arguments) for step, arguments in commands.items()}


def _build_python_steps(site: AppInstance, directory: Path, terms: list[str]) -> Steps:
    corpus = directory / "corpus.jsonl"
    texts = [json.loads(line)["text"] for line in corpus.read_bytes().splitlines()]
    return {
        "index and find senses": lambda: sensewright.induce(corpus, terms),
        "train": lambda: sensewright.train(sensewright.load_release(directory / "release.json")),
        "label the corpus": lambda: list(sensewright.load_model(directory / "model.sensewright").label_all(texts)),
    }
