"""One running demo per test module, for browser tests of review."""

import sqlite3
from contextlib import closing
from uuid import uuid4

import pytest
from playwright.sync_api import expect

from tests.support.app_instance import AppInstance, PageClient, wait_until
from tests.support.browser import PASSWORD, create_account, open_demo_review

VERDICTS_QUERY = """select verdict.candidate_id, verdict.kind, coalesce(sense.name, verdict.name)
    from inventory_verdict verdict left join inventory_sense sense on sense.id = verdict.sense_id
    order by 1"""
CARDS_QUERY = "select id from inventory_candidate where not leftover order by term_run_id, position"


class DemoSite:
    """A server with the demo project, and the login of its admin, "ada"."""

    def __init__(self, site, page):
        self.site = site
        create_account(page, site.get_setup_link(), "ada")
        open_demo_review(page)
        self.login = page.context.storage_state()
        self.admin = PageClient(site)
        self.admin.session.cookies.update({cookie["name"]: cookie["value"] for cookie in page.context.cookies()})
        self.cards = [card for (card,) in self.execute_sql(CARDS_QUERY)]
        self.first_term_card_count = self.execute_sql("select cards from inventory_termrun order by id")[0][0]
        page.close()

    def execute_sql(self, statement, *values):
        with closing(sqlite3.connect(self.site.home / "sensewright.sqlite3", timeout=60)) as database, database:
            return database.execute(statement, values).fetchall()

    def withdraw_verdicts(self):
        for card, token in self.execute_sql("select candidate_id, token from inventory_verdict"):
            self.admin.post(f"/p/1/cards/{card}/verdict/", json={"kind": None, "token": uuid4().hex, "seen": token})
        self.execute_sql("delete from inventory_reviewerassignment")


@pytest.fixture(scope="module")
def demo_site(browser, tmp_path_factory):
    site = AppInstance(tmp_path_factory.mktemp("demo"))
    try:
        site.start_server()
        yield DemoSite(site, browser.new_page())
    finally:
        site.close()


@pytest.fixture
def demo_page(demo_site, new_page):
    """A signed-in blank page, with all verdicts and assignments removed."""
    demo_site.withdraw_verdicts()
    return new_page(storage_state=demo_site.login, base_url=demo_site.site.url)


def open_review(page):
    page.goto("/p/1/review/")
    expect(page.locator(".card:visible")).to_be_visible()
    return page


def sign_in(page, username):
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    expect(page.locator(".menu")).to_contain_text(username)
    page.wait_for_load_state()


def wait_for_empty_queue(page):
    wait_until(lambda: page.evaluate("Object.keys(localStorage).every(key => !/^(decision|verdict):/.test(key))"), 30)
    expect(page.locator("#saving")).to_be_empty()


def read_verdicts(page, demo_site):
    """Wait until the queue of `page` is empty, and return (card id, kind, sense name) of each verdict."""
    wait_for_empty_queue(page)
    return demo_site.execute_sql(VERDICTS_QUERY)
