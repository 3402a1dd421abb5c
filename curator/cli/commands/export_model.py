import argparse
import shutil
from pathlib import Path

from curator.cli.job_execution import run_job_in_foreground
from curator.cli.project_option import add_project_option, get_operator
from curator.labelling.disambiguators import export_model
from curator.releases.services import start_training
from induction.storage.atomic_write import write_atomically
from inventory.queries.disambiguators import list_project_disambiguators
from inventory.queries.releases import get_release_by_number
from sensewright.errors import UserError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="where to write, such as notes.sensewright")
    add_project_option(parser)
    parser.add_argument("--release", default="latest", metavar="N", help="a number (default: the latest)")


def run_command(args: argparse.Namespace) -> None:
    actor = get_operator(args.project)
    release = get_release_by_number(actor, args.release)
    trained_models = list_project_disambiguators(actor).filter(release=release)
    if not trained_models.exists():
        run_job_in_foreground(start_training(actor, release))
    try:
        with (
            write_atomically(args.file) as temporary_path,
            temporary_path.open("wb") as file,
            export_model(actor, trained_models.get()) as model,
        ):
            shutil.copyfileobj(model, file)
    except OSError as error:
        raise UserError(f"Cannot write {args.file}: {error.strerror}.") from None
    print(f"Wrote {args.file}.")
