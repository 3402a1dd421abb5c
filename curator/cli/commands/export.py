import argparse
import sys
from pathlib import Path

from curator.cli.project_option import add_project_option, get_operator
from curator.releases.exports import export_inventory
from induction.storage.atomic_write import write_atomically
from inventory.queries.releases import get_release_by_number
from sensewright.errors import UserError
from sensewright.formats.export import EXPORT_FORMATS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="where to write")
    add_project_option(parser)
    formats = "; ".join(f"{name}: {export.purpose}" for name, export in EXPORT_FORMATS.items())
    parser.add_argument(
        "--format", choices=EXPORT_FORMATS, metavar="NAME", help=f"{formats} (default: by the file's suffix)"
    )
    parser.add_argument("--release", metavar="N", help="a number or 'latest' (default: the inventory as it is)")
    parser.add_argument("--with-contexts", action="store_true", help="include contexts, which are corpus text")


def run_command(args: argparse.Namespace) -> None:
    format_names_by_suffix = {export.suffix: name for name, export in reversed(EXPORT_FORMATS.items())}
    format_name = args.format or format_names_by_suffix.get(args.file.suffix.lower(), "")
    if format_name and EXPORT_FORMATS[format_name].contexts == "always" and not args.with_contexts:
        raise UserError(f"{EXPORT_FORMATS[format_name].label} holds corpus text, so it needs --with-contexts.")
    actor = get_operator(args.project)
    release = None if args.release is None else get_release_by_number(actor, args.release)
    try:
        with write_atomically(args.file) as temporary_path, temporary_path.open("wb") as file:
            notes = export_inventory(actor, format_name, file, with_contexts=args.with_contexts, release=release)
    except OSError as error:
        raise UserError(f"Cannot write {args.file}: {error.strerror}.") from None
    for note in notes:
        print(note, file=sys.stderr)
    print(f"Wrote {args.file}.")
