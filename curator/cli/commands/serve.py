import argparse
import ipaddress
import signal
import sys

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from waitress import create_server

from curator.accounts.first_admin import get_setup_path
from curator.cli.commands.worker import add_processes_option
from curator.jobs.supervisor import build_workers, supervise_workers
from sensewright.errors import UserError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=8000, help="default: 8000")
    parser.add_argument("--host", type=ipaddress.ip_address, default="127.0.0.1", help="the address to listen on")
    parser.add_argument("--no-worker", action="store_true", help="leave jobs to `sensewright worker`")
    add_processes_option(parser)


def run_command(args: argparse.Namespace) -> None:
    is_behind_proxy = settings.PUBLIC_URL.startswith("https://")
    if not args.host.is_loopback and not is_behind_proxy:
        raise UserError(
            "To serve beyond this machine, put a proxy with TLS in front and set SENSEWRIGHT_URL "
            "to its https:// address."
        )
    proxy_options = {"trusted_proxy": "*", "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto"}
    try:
        server = create_server(
            get_wsgi_application(),
            host=str(args.host),
            port=args.port,
            threads=8,
            connection_limit=500,
            asyncore_use_poll=True,
            max_request_body_size=settings.MAX_UPLOAD_BYTES,
            ident="Sensewright",
            **(proxy_options if is_behind_proxy else {}),
        )
    except (OSError, OverflowError, ValueError):
        raise UserError(f"Port {args.port} is in use or not allowed. Choose another with --port.") from None

    base_url = settings.PUBLIC_URL or f"http://127.0.0.1:{server.effective_port}"
    print(f"Sensewright is at {base_url}/ and keeps its data in {settings.HOME}. Ctrl-C stops it.", flush=True)
    if path := get_setup_path():
        print(f"Create the first admin with this one-time link:\n\n    {base_url}{path}\n", flush=True)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with supervise_workers([] if args.no_worker else build_workers(args.processes)):
        server.run()
