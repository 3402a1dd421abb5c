import signal
import sys


def exit_on_termination_signals() -> None:
    """Make SIGTERM and SIGHUP raise SystemExit, so that temporary files are removed as for Ctrl-C."""
    for name in ("SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, lambda number, _: sys.exit(128 + number))
