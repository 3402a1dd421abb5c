"""Requests every page and API operation with each method, as each role, a non-member and anonymously."""

import json
import re

import pytest
from django.db import connection, transaction
from django.test import Client

from curator.api_urls import get_openapi_schema
from tests.curator.web import access_rules
from tests.curator.web.access_rules import PERSONAL_CALLS, PERSONAL_PAGES, POSTS, PUBLIC_PAGES
from tests.curator.web.populated_project import populate_project
from tests.support.routes import get_path_parameters, iter_page_routes

PAGES = [(name, path) for name, path in iter_page_routes() if name != "api"]
OPERATIONS = [
    (operation, method.upper(), path)
    for path, operations in get_openapi_schema()["paths"].items()
    for method, operation in operations.items()
]
METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "HEAD")
WRITE_PATTERN = re.compile(r'(INSERT INTO|UPDATE|DELETE FROM) "(inventory|curator)_(?!token)')


def test_every_route_has_an_access_rule():
    assert {name for name, _ in PAGES} == {*PUBLIC_PAGES, *PERSONAL_PAGES, *access_rules.PAGES}
    assert sorted(operation["operationId"] for operation, _, _ in OPERATIONS) == sorted(
        [*PERSONAL_CALLS, *access_rules.CALLS]
    )


def test_anonymous_requests_redirect_to_sign_in(db, client):
    for name, path in PAGES:
        for send in (client.get, client.post):
            response = send(re.sub(r"{\w+}", "1", path))
            is_redirected = response.get("Location", "").startswith("/sign-in/?next=")
            assert is_redirected != (name in PUBLIC_PAGES), name


def test_api_requires_token_except_for_openapi_document(team):
    paths = {re.sub(r"{\w+}", key, path) for _, _, path in OPERATIONS for key in (str(team.project.pk), "x%00")}
    for client in (Client(enforce_csrf_checks=True), Client(headers={"Authorization": "Bearer sw_no"})):
        for path in (*paths, "/api", "/api/", "/api/docs", "/api/no/such/path"):
            for method in METHODS:
                assert client.generic(method, f"{path}?limit=x", "{", "application/json").status_code == 401
    assert team.admin.client.get("/api/projects").status_code == 401  # a browser's login is no token
    assert Client().get("/api/openapi.json").json()["openapi"].startswith("3.")


class AccessChecker:
    """Sends requests in transactions that are rolled back, and collects unexpected responses."""

    def __init__(self, team, populated):
        self.team, self.populated, self.failures = team, populated, []
        self.members = (team.viewer, team.annotator, team.adjudicator, team.admin)
        for member in (*self.members, team.outsider):
            member.client.raise_request_exception = False
            assert member.token  # created now, so that it is not rolled back

    def check_route(self, send, label, path, required_role):
        """`send(member, url, is_allowed)` returns the response."""
        team, url = self.team, self.populated.build_url(path, self.team.project)
        for member in self.members:
            is_allowed = member.actor.role >= required_role
            status, has_written, _ = self._send_and_roll_back(send, member, url, is_allowed)
            is_expected = status not in (403, 404, 500) if is_allowed else status in (403, 405) and not has_written
            self._record_result(is_expected, label, member.user.username, status)
        status, has_written, _ = self._send_and_roll_back(send, team.outsider, url, False)
        self._record_result(status == 404 and not has_written, label, "outsider", status)

        # The outsider is an admin of another, empty project, and sends this project's ids there.
        url = self.populated.build_url(path, team.other_project)
        status, _, text = self._send_and_roll_back(send, team.outsider, url, True)
        is_expected = status in (404, 405) if len(get_path_parameters(path)) > 1 else status < 500
        self._record_result(is_expected and not re.search("Cardiology|zebra|okapi", text), label, "own project", status)

    def _send_and_roll_back(self, send, member, url, is_allowed):
        queries = []

        def record_query(execute, sql, *rest):
            queries.append(sql)
            return execute(sql, *rest)

        with transaction.atomic(), connection.execute_wrapper(record_query):
            response = send(member, url, is_allowed)
            text = response.getvalue().decode(errors="replace")
            transaction.set_rollback(True)
        return response.status_code, any(map(WRITE_PATTERN.match, queries)), text

    def _record_result(self, is_expected, *details):
        if not is_expected:
            self.failures.append(" ".join(map(str, details)))


def build_page_sender(method, values):
    data = values if method == "post" else None
    return lambda member, url, _: getattr(member.client, method)(url, data, query_params={"term": values["term"]})


def build_api_sender(operation, method, values):
    """A member who must be rejected sends malformed arguments, because the role is checked first."""
    query = {
        parameter["name"]: values[parameter["name"]]
        for parameter in operation["parameters"]
        if parameter["in"] == "query" and parameter["required"]
    }
    content, body = operation.get("requestBody", {}).get("content", {}), {}
    if "application/json" in content:
        schema = get_openapi_schema()["components"]["schemas"][
            content["application/json"]["schema"]["$ref"].split("/")[-1]
        ]
        body = {name: values[name] for name in schema.get("required", ())}

    def send(member, url, is_allowed):
        data, params = (json.dumps(body), query) if is_allowed else ("{", {"limit": "x"})
        headers = {"Authorization": f"Bearer {member.token}"}
        response = member.client.generic(method, url, data, "application/json", headers=headers, query_params=params)
        assert response.status_code != 405, operation["operationId"]
        return response

    return send


@pytest.fixture
def checker(project_with_candidates, tmp_path, monkeypatch):
    populated = populate_project(project_with_candidates, tmp_path)
    monkeypatch.setattr("django.db.transaction.on_commit", lambda *_, **__: None)  # nothing here commits
    return AccessChecker(project_with_candidates, populated)


def test_project_routes_enforce_minimum_role(checker):
    values = checker.populated.values
    for name, path in PAGES:
        if name in access_rules.PAGES:
            for method, required_role in (
                ("get", access_rules.PAGES[name]),
                ("post", (access_rules.PAGES | POSTS)[name]),
            ):
                checker.check_route(build_page_sender(method, values), f"{method} {name}", path, required_role)
    for operation, method, path in OPERATIONS:
        if required_role := access_rules.CALLS.get(operation["operationId"]):
            checker.check_route(
                build_api_sender(operation, method, values), operation["operationId"], path, required_role
            )
    assert not checker.failures, "\n".join(checker.failures)


def test_project_creation_requires_site_admin(team):
    for member, statuses in ((team.adjudicator, [403] * 4), (team.admin, [302, 302, 200, 200])):
        api = Client(headers={"Authorization": f"Bearer {member.token}"})
        responses = [member.client.post(path, {"name": "One"}) for path in ("/", "/demo/")]
        responses += [api.post(f"/api/{path}", {"name": "Two"}, "application/json") for path in ("projects", "demo")]
        assert [response.status_code for response in responses] == statuses
