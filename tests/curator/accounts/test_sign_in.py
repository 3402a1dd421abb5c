import re

from django.contrib.auth.models import User
from django.test import Client

from curator.accounts.first_admin import get_setup_path
from inventory.actions.projects import create_project
from inventory.models import Role

ACCOUNT = {"username": "newcomer", "password1": "a long password", "password2": "a long password"}


def test_sign_in_page_and_health_check_need_no_login(db, client):
    assert "Sign in to Sensewright" in client.get("/", follow=True).text
    assert client.get("/healthz").status_code == 200


def test_setup_link_works_once_and_grants_existing_projects(db, client):
    create_project(None, "From a command")
    link = get_setup_path()
    assert client.post("/setup/guess/", ACCOUNT).status_code == 404
    assert "From a command" in client.post(link, ACCOUNT, follow=True).text
    assert Client().post(link, {**ACCOUNT, "username": "second"}).status_code == 404
    assert [user.is_superuser for user in User.objects.all()] == [True]


def test_invitation_creates_one_member(team):
    link = re.search(r"/join/[\w-]+/", team.admin.post("members", role=Role.ANNOTATOR.value).text)[0]
    assert "Cardiology" in Client().post(link, ACCOUNT, follow=True).text
    assert team.project.memberships.get(user__username="newcomer").role == Role.ANNOTATOR
    assert Client().post(link, {**ACCOUNT, "username": "second"}).status_code == 404


def test_last_admin_cannot_be_removed(team):
    membership = team.project.memberships.get(user=team.admin.user)
    assert "A project needs an admin" in team.admin.post("member", membership.pk, remove="").text


def test_repeated_wrong_passwords_lock_the_account_for_that_address(db, client):
    User.objects.create_user("someone", password="the right password")
    for _ in range(10):
        client.post("/sign-in/", {"username": "someone", "password": "wrong"})
    assert client.post("/sign-in/", {"username": "someone", "password": "the right password"}).status_code == 429


def test_pages_are_not_cached_and_run_no_inline_script(team):
    page = team.viewer.get("project")
    assert "no-store" in page["Cache-Control"]
    assert "default-src 'self'" in page["Content-Security-Policy"]
