import argparse
import sys

from curator.cli.project_option import add_project_option, get_operator
from curator.releases.services import count_contexts, load_release_inventory, make_release
from inventory.queries.releases import get_release_by_number


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project_option(parser)
    group = parser.add_mutually_exclusive_group()
    group.add_argument("--note", default="", metavar="TEXT", help="what the release is for")
    group.add_argument("--show", metavar="N", help="make none, and print the statement of release N or 'latest'")


def run_command(args: argparse.Namespace) -> None:
    actor = get_operator(args.project)
    release = make_release(actor, args.note) if args.show is None else get_release_by_number(actor, args.show)
    print(load_release_inventory(actor, release).statement)
    for note in count_contexts(actor, release).notes:
        print(note, file=sys.stderr)
