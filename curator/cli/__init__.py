"""The `sensewright` program. It imports only the requested command, to keep startup fast."""

import argparse
import os
import sys
from importlib import import_module
from types import ModuleType
from typing import NoReturn

from curator.cli.output_check import check_command_outputs
from curator.config.data_directory import initialize_data_directory, require_existing_site
from curator.config.disk_space import FILE_SIZE_LIMIT_MESSAGE, describe_storage_error
from sensewright.errors import UserError

# Each command is a module of `commands` with `add_arguments(parser)` and `run_command(args)`.
FILE_COMMANDS = {
    "induce": "Find the senses of terms in corpus files",
    "definitions": "Print the abbreviations that corpus files define",
    "evaluate lineup": "Score the methods against an inventory's labelled contexts",
    "evaluate sweep": "Score the methods while one setting at a time is varied",
    "evaluate wsd": "Cross-validate the disambiguator on an inventory's labelled contexts",
    "train": "Make a disambiguator from an inventory's labelled contexts",
    "label": "Give each term in corpus files its sense, with a disambiguator",
    "evaluate homonyms": "Score mean word vectors on an inventory's labelled contexts",
    "inspect corpus": "Print the documents that an import would read",
    "inspect inventory": "Print the senses that an import would read",
}
# These work on the data directory, so Django is set up and the database migrated before they load.
PROJECT_COMMANDS = {
    "serve": "Serve the web app, with its workers",
    "worker": "Run jobs for a server that was started with --no-worker",
    "import inventory": "Import inventory files into a project",
    "import corpus": "Import corpus files into a project",
    "import vocabulary": "Import the UMLS, MeSH or a table of concepts into a project",
    "import pubmed": "Fetch the abstracts that match a PubMed query into a project",
    "run": "Find senses in a project's corpus, for review",
    "release": "Make a numbered release of a project's inventory",
    "export model": "Write the disambiguator of a project's release to a file",
    "export": "Write a project's inventory, or a release, to a file",
    "delete": "Delete a patient's notes, a corpus, a run, a term or a project",
    "token": "Print a new API token for an account, which is created if it is missing",
    "doctor": "Check the database, broker, workers, disk and settings",
    "backup": "Write one archive of everything, while people work",
    "restore": "Bring a backup into an empty data directory and database",
}
COMMANDS = PROJECT_COMMANDS | FILE_COMMANDS
DJANGO_COMMANDS = ("changepassword", "check", "makemigrations", "shell")


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "curator.settings"
    try:
        _dispatch_command(sys.argv[1:])
        sys.stdout.flush()
    except UserError as error:
        # "File too large" alone does not tell that the limit is the process's.
        is_size_limit = describe_storage_error(error) == FILE_SIZE_LIMIT_MESSAGE
        _exit_with_error(f"{error} {FILE_SIZE_LIMIT_MESSAGE}" if is_size_limit else str(error))
    except BrokenPipeError:  # the reader, such as `head`, closed the pipe
        _discard_stdout()
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        if message := describe_storage_error(error):
            _exit_with_error(message)
        raise


def _exit_with_error(message: str) -> NoReturn:
    try:
        sys.stdout.flush()
    except OSError:
        _discard_stdout()
    sys.unraisablehook = lambda _: None  # a half-written archive fails again in its destructor
    sys.exit(f"sensewright: {message}")


def _discard_stdout() -> None:
    """Otherwise Python reports the failed write again when it flushes at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def find_command(arguments: list[str]) -> str | None:
    return next((name for name in COMMANDS if arguments[: len(name.split())] == name.split()), None)


def load_command(command: str) -> tuple[ModuleType, argparse.ArgumentParser]:
    module = import_module(f"curator.cli.commands.{command.replace(' ', '_')}")
    parser = argparse.ArgumentParser(prog=f"sensewright {command}", description=f"{COMMANDS[command]}.")
    module.add_arguments(parser)
    return module, parser


def _dispatch_command(arguments: list[str]) -> None:
    if command := find_command(arguments):
        _run_command(command, arguments[len(command.split()) :])
    elif arguments and arguments[0] in DJANGO_COMMANDS:
        from django.core.management import execute_from_command_line

        initialize_data_directory()
        execute_from_command_line(["sensewright", *arguments])
    elif not arguments or arguments[-1] in ("-h", "--help", "help"):
        print(_format_usage())
    else:
        raise UserError(f"There is no command '{' '.join(arguments[:2])}'. Try 'sensewright --help'.")


def _run_command(command: str, arguments: list[str]) -> None:
    is_project_command = command in PROJECT_COMMANDS
    if is_project_command:
        import django

        if not {"-h", "--help"}.intersection(arguments):
            if command == "backup":  # a scheduled job with a wrong SENSEWRIGHT_HOME must not create a site
                require_existing_site()
            initialize_data_directory()
        django.setup()
    module, parser = load_command(command)
    args = parser.parse_args(arguments)
    check_command_outputs(command, args)
    if is_project_command and getattr(module, "MIGRATES_FIRST", True):
        from curator.cli.recovery import resume_project_deletions
        from curator.operations.upgrade import upgrade_database

        upgrade_database()
        resume_project_deletions()
    module.run_command(args)


def _format_usage() -> str:
    lines = ["usage: sensewright COMMAND [--help]"]
    for title, commands in (("With a project", PROJECT_COMMANDS), ("On files alone", FILE_COMMANDS)):
        lines += ["", f"{title}:", *(f"  {name:<20}{summary}" for name, summary in commands.items())]
    return "\n".join([*lines, "", f"From Django: {', '.join(DJANGO_COMMANDS)}"])
