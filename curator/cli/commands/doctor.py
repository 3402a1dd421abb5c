import argparse
import sys

from curator.operations.diagnostics import CHECKS
from sensewright.errors import UserError

MIGRATES_FIRST = False  # the checks are read-only


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The exit status is 1 if there is a fault."


def run_command(args: argparse.Namespace) -> None:
    failure_count = 0
    for name, check in CHECKS.items():
        try:
            print(f"ok     {name:<10}{check()}")
        except UserError as error:
            print(f"FAULT  {name:<10}{error}")
            failure_count += 1
    if failure_count:
        sys.exit(1)
