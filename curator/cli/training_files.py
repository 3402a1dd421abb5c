"""The files that a command trains a disambiguator on."""

import argparse
from dataclasses import replace
from pathlib import Path

from curator.cli.read_options import add_patient_options, add_read_options, build_read_options, report_read_problems
from induction.disambiguation.background_sample import sample_documents
from sensewright.formats.corpus import read_corpus
from sensewright.formats.inventory import read_inventory
from sensewright.records import Document, Inventory


def add_training_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inventory", nargs="+", type=Path, metavar="INVENTORY", help="with labelled contexts, such as MSH WSD"
    )
    parser.add_argument(
        "--corpus", nargs="+", type=Path, metavar="CORPUS", help="more text to learn words from, unlabelled"
    )
    add_read_options(parser, "inventory")
    add_patient_options(parser.add_argument_group("patients in --corpus"))


def read_training_files(args: argparse.Namespace) -> tuple[Inventory, list[list[Document]]]:
    options = build_read_options(args)
    inventory_columns = dict(options.columns)
    corpus_columns = {"patient": inventory_columns.pop("patient")} if "patient" in options.columns else {}
    with report_read_problems() as report:
        inventory = read_inventory(args.inventory, replace(options, columns=inventory_columns), report)
    if not args.corpus:
        return inventory, []
    with report_read_problems() as report:
        documents = read_corpus(args.corpus, replace(options, columns=corpus_columns, format=""), report)
        return inventory, [sample_documents(documents, inventory)]
