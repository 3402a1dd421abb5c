"""Prints a new API token for the operator's scripts."""

import argparse

from django.db import transaction

from inventory.actions.accounts import get_or_create_account, grant_site_admin
from inventory.actions.tokens import create_token


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("username", metavar="USERNAME", help="the account; it is created if it is missing")
    parser.add_argument("--admin", action="store_true", help="make the account a site admin")


def run_command(args: argparse.Namespace) -> None:
    with transaction.atomic():
        user, is_created = get_or_create_account(args.username)
        is_promoted = args.admin and not user.is_superuser
        if is_promoted:
            grant_site_admin(user)
        secret = create_token(user, "Command line")
    # Scripts read the last word, so nothing is printed after the token.
    if is_created:
        print(f"Created the account {user.username}. To sign in as it, set a password with 'changepassword'.")
    if is_promoted:
        print(f"{user.username} is now a site admin.")
    print(f"API token of {user.username}: {secret}")
