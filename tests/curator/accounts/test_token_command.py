"""The `token` command."""

import pytest
from django.contrib.auth.models import User
from django.test import Client

from curator import cli
from inventory.actions.projects import create_project
from sensewright.errors import UserError


@pytest.fixture
def run_token(db, capsys):
    def run_command(*arguments):
        module, parser = cli.load_command("token")
        module.run_command(parser.parse_args(arguments))
        return Client(headers={"Authorization": f"Bearer {capsys.readouterr().out.split()[-1]}"})

    return run_command


def get_project_names(client):
    return [project["name"] for project in client.get("/api/projects").json()["items"]]


def post_project(client, name):
    return client.post("/api/projects", {"name": name}, "application/json")


def test_token_creates_an_account_without_rights_or_password(run_token):
    create_project(None, "Imported")
    client = run_token("script")
    assert get_project_names(client) == []
    assert post_project(client, "New").status_code == 403
    assert not User.objects.get().has_usable_password()


def test_admin_token_gets_only_the_projects_without_an_admin(run_token):
    create_project(None, "Imported")
    first_client = run_token("first", "--admin")
    assert post_project(first_client, "New").status_code == 200
    assert get_project_names(first_client) == ["Imported", "New"]
    assert get_project_names(run_token("second", "--admin")) == []


def test_token_keeps_the_password_role_and_earlier_tokens_of_an_account(run_token):
    User.objects.create_user("script", password="unchanged password")
    earlier_client = run_token("script", "--admin")
    assert post_project(run_token("script"), "New").status_code == 200
    assert get_project_names(earlier_client) == ["New"]
    assert User.objects.get().check_password("unchanged password")


@pytest.mark.parametrize(
    ("username", "message"),
    [("", "invalid"), ("a b", "invalid"), ("a" * 151, "invalid"), ("OLD", "in case"), ("old", "inactive")],
)
def test_token_rejects_an_unusable_username(run_token, username, message):
    User.objects.create_user("old", is_active=False)
    with pytest.raises(UserError, match=message):
        run_token(username, "--admin")
    assert list(User.objects.values_list("username", "is_superuser")) == [("old", False)]
