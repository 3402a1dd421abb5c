"""Runs axe-core on each linked route, and tests the review page's keyboard and screen reader support."""

import re
from contextlib import closing
from html import unescape
from urllib.parse import urljoin, urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.urls import resolve
from playwright.sync_api import expect

from inventory.models import Role
from tests.support.app_instance import AppInstance, PageClient

LONG_NAME = "Cardiothoracic and vascular surgery discharge summaries of the second annotation round"
DEMO_PATH, EMPTY_PATH = "/p/1/", "/p/2/"
AXE_SCRIPT = Axe().axe_script
FIND_VIOLATIONS_SCRIPT = """async (options) => {
  const { violations } = await axe.run({ resultTypes: ["violations"], ...options });
  const faults = violations.filter(({ impact }) => ["serious", "critical"].includes(impact))
    .map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 200)}`);
  const tooWide = [document.documentElement, ...document.querySelectorAll(".top nav, dialog[open]")]
    .filter((box) => box.scrollWidth > box.clientWidth);
  return [...faults, ...tooWide.map((box) => `${box.tagName} overflows`)];
}"""


def find_violations(page):
    """Dark mode changes only colours, so only the colour rules run in both modes."""
    page.evaluate(AXE_SCRIPT)
    violations = []
    for scheme, options in (("light", {}), ("dark", {"runOnly": ["color-contrast", "link-in-text-block"]})):
        page.emulate_media(color_scheme=scheme)
        violations += [
            f"{page.url} ({scheme}) {violation}" for violation in page.evaluate(FIND_VIOLATIONS_SCRIPT, options)
        ]
    return violations


def crawl_routes(client, start_url):
    """Return one URL per route name that is reachable from `start_url`, visiting up to 3 pages per route."""
    pages, url_queue, visit_counts = {}, [start_url], {}
    for url in url_queue:
        route_name = resolve(urlsplit(url).path).url_name
        visit_counts[route_name] = visit_counts.get(route_name, 0) + 1
        if visit_counts[route_name] > 3 or "html" not in (response := client.get(url)).headers["Content-Type"]:
            continue
        pages.setdefault(resolve(urlsplit(response.url).path).url_name, response.url)
        links = (urljoin(url, unescape(link)) for link in re.findall(r'<a [^>]*href="([^"#]+)', response.text))
        url_queue += [link for link in dict.fromkeys(links) if link.startswith(start_url) and link not in url_queue]
    return pages


def list_first_term_cards(client, run):
    term = re.search(rf"{DEMO_PATH}review/\d+/", client.get(f"{DEMO_PATH}runs/{run}/").text.partition("<tbody>")[2])[0]
    return re.findall(r'data-card="(\d+)"', client.get(term).text)


def submit_verdict(client, card, **verdict):
    token = f"{card}-{verdict['kind']}"
    client.post(f"{DEMO_PATH}cards/{card}/verdict/", json={"token": token, "seen": "", **verdict})


def populate_demo(admin):
    """Create senses, a release and its model, two runs and a disagreement, so that no page is empty."""
    admin.post("/demo/")
    admin.wait_for_page_jobs(DEMO_PATH)
    for card in list_first_term_cards(admin, run=1)[:2]:
        submit_verdict(admin, card, kind="new", name=f"{LONG_NAME} {card}")
    admin.post(f"{DEMO_PATH}terms/1/samples/", corpus=1, size=5)
    admin.post(f"{DEMO_PATH}terms/1/map/")
    admin.post(f"{DEMO_PATH}releases/new/", note=LONG_NAME)
    admin.wait_for_page_jobs(f"{DEMO_PATH}releases/")
    admin.wait_for_page_jobs(f"{DEMO_PATH}label/model/")
    admin.post(f"{DEMO_PATH}label/corpora/", corpus=1)
    admin.post(f"{DEMO_PATH}settings/", name=LONG_NAME, reviewers=2, guidelines="Name senses in lower case.")
    admin.post(f"{DEMO_PATH}runs/new/", corpus=1, terms="mole\nPCA", start="")
    admin.wait_for_page_jobs(f"{DEMO_PATH}runs/2/")
    invitation = re.search(r"/join/[\w-]+/?", admin.post(f"{DEMO_PATH}members/", role=Role.ANNOTATOR.value).text)[0]
    annotator = PageClient(admin.site).sign_up(invitation, "annotator")
    disputed = list_first_term_cards(annotator, run=2)[0]
    submit_verdict(annotator, disputed, kind="unclear", comment=LONG_NAME)
    submit_verdict(admin, disputed, kind="not-a-sense")


@pytest.fixture(scope="module")
def admin(tmp_path_factory):
    with closing(AppInstance(tmp_path_factory.mktemp("site"))) as site:
        site.start_server()
        client = PageClient(site).sign_up(site.get_setup_link(), "an-administrator-with-a-very-long-name@example.org")
        populate_demo(client)
        client.post("/", name=f"Empty {LONG_NAME}")
        yield client
        assert "Traceback" not in site.log_path.read_text()


@pytest.fixture
def page(admin, new_page):
    browser_page = new_page(base_url=admin.site.url)
    cookies = admin.session.cookies.items()
    browser_page.context.add_cookies([{"name": name, "value": value, "url": admin.site.url} for name, value in cookies])
    return browser_page


@pytest.mark.parametrize(
    ("project", "expected_routes"),
    [
        (DEMO_PATH, {"review-term", "case", "sample", "release", "labelling", "document"}),
        (EMPTY_PATH, {"review", "reports"}),
    ],
    ids=["with content", "empty"],
)
def test_linked_project_pages_have_no_violations(admin, page, project, expected_routes):
    pages, violations = crawl_routes(admin, admin.site.url + project), []
    assert expected_routes <= set(pages)
    for url in pages.values():
        page.goto(url)
        violations += find_violations(page)
    assert not violations, "\n".join(violations)


def test_dialogs_and_unlinked_pages_have_no_violations(page):
    violations = []
    for url in ("/", "/password/", "/no-such-page/", "/join/spent/"):
        page.goto(url)
        violations += find_violations(page)
    page.goto(f"{DEMO_PATH}runs/new/?term=PCA")
    page.get_by_role("button", name="check spellings").click()
    expect(page.get_by_role("button", name="Start the run")).to_be_visible()
    violations += find_violations(page)
    page.goto(f"{DEMO_PATH}review/1/")
    for key in "?oie":
        page.keyboard.press(key)
        expect(page.locator("dialog[open]")).to_be_visible()
        violations += find_violations(page)
        page.keyboard.press("Escape")
    page.context.clear_cookies()
    page.goto("/sign-in/")
    violations += find_violations(page)
    assert not violations, "\n".join(violations)


def test_live_region_announces_current_card(page):
    page.goto(f"{DEMO_PATH}review/1/")
    page.locator("[data-go]").first.click()
    page.keyboard.press("j")
    name = page.locator(".card:visible h2").inner_text()
    expect(page.locator("[aria-live]")).to_contain_text(re.compile(rf"candidate 2 of \d+: {re.escape(name)}", re.I))


def test_focus_is_visible_and_moves_to_current_card(page):
    page.goto(f"{DEMO_PATH}review/1/")
    page.locator("[data-go]").first.click()
    page.locator(".card:visible a.line").first.focus()
    page.keyboard.press("j")
    expect(page.locator(".card:visible")).to_be_focused()
    for _ in range(25):
        page.keyboard.press("Tab")
        for focused in page.locator(":focus").all():
            expect(focused).not_to_have_css("outline-style", "none")
