"""The options of every command that reads files."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from curator.imports.option_hints import ANSWERABLE_ERRORS, add_option_hint
from sensewright.formats.catalogue import READABLE_FORMATS
from sensewright.formats.options import ReadOptions, ReadReport
from sensewright.formats.tables.columns import ROLES


def add_read_options(parser: argparse.ArgumentParser, *purposes: str) -> None:
    """`purposes` limits the column options to those of a "corpus", "inventory" or "vocabulary"."""
    group = parser.add_argument_group("reading files", "Whatever you leave out is worked out from the file.")
    group.add_argument("--skip-damaged", action="store_true", help="skip and name damaged records")
    group.add_argument(
        "--input-format", choices=READABLE_FORMATS, default="", metavar="NAME", help=", ".join(READABLE_FORMATS)
    )
    group.add_argument("--encoding", default="", metavar="NAME", help="of tables and text, such as cp1250")
    group.add_argument("--separator", default="", metavar="CHARACTER", help="between columns, or 'tab'")
    group.add_argument("--sheet", default="", metavar="NAME", help="of a workbook")
    group.add_argument("--header-row", type=int, metavar="N", help="the header's line, or 0 if there is none")
    group.add_argument("--date-order", choices=["day-first", "month-first"], default="", help="for 01/02/2024")
    roles = {key: role for purpose in purposes or ROLES for key, role in ROLES[purpose].items()}
    for key, role in roles.items():
        if key == "patient":
            add_patient_options(group)
        else:
            group.add_argument(f"--{key}-column", metavar="NAME_OR_NUMBER", help=role.label.lower())


def add_patient_options(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--patient-column",
        action="append",
        dest="patient_columns",
        metavar="NAME_OR_NUMBER",
        help="the patient id; repeat it if the files name that column differently",
    )
    parser.add_argument(
        "--no-patient-column",
        action="store_false",
        dest="ask_patient_column",
        help="there is none, except where a patient id is recognised or named",
    )


def build_read_options(args: argparse.Namespace) -> ReadOptions:
    columns = {key: getattr(args, f"{key}_column", None) for roles in ROLES.values() for key in roles}
    patient_names = getattr(args, "patient_columns", None) or []
    columns["patient"] = next(iter(patient_names), None)
    return ReadOptions(
        columns={key: column for key, column in columns.items() if column is not None},
        format=args.input_format,
        encoding=args.encoding,
        separator="\t" if args.separator in ("tab", "\\t") else args.separator,
        sheet=args.sheet,
        header_row=args.header_row,
        date_order=args.date_order,
        skip_damaged=args.skip_damaged,
        patient_columns=list(filter(None, patient_names[1:])),
        ask_patient_column=getattr(args, "ask_patient_column", True) and "" not in patient_names,
        deleted_documents=getattr(args, "deleted_documents", "ask"),
    )


@contextmanager
def report_read_problems() -> Iterator[ReadReport]:
    """Yield a `ReadReport` and print its notes to stderr. Add option hints to read errors."""
    report = ReadReport()
    try:
        yield report
    except ANSWERABLE_ERRORS as error:
        raise add_option_hint(error) from None
    for note in report.format_notes():
        print(note, file=sys.stderr)
