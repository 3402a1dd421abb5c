import argparse
import signal
import sys
import time

from django.conf import settings

from curator.jobs.supervisor import build_workers, supervise_workers
from induction.parallel.threads import get_core_count


def add_processes_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--processes",
        type=int,
        choices=range(1, 257),
        default=get_core_count(),
        metavar="N",
        help="processes for long jobs (default: one a core, up to 8)",
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_processes_option(parser)


def run_command(args: argparse.Namespace) -> None:
    source = "Redis" if settings.REDIS_URL else "the database"
    print(f"Taking jobs from {source}. Ctrl-C stops it.", flush=True)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with supervise_workers(build_workers(args.processes)):
        while True:
            time.sleep(3600)
