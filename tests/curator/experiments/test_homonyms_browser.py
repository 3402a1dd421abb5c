from playwright.sync_api import expect

from tests.support.browser import create_account
from tests.support.synthetic_topics import build_labelled_terms, write_casi


def test_homonyms_form_starts_experiment_and_renders_three_charts(site, new_page, tmp_path):
    site.start_server()
    page = new_page()
    create_account(page, site.get_setup_link(), "first-admin")
    page.get_by_label("Project name").fill("Homonyms")
    page.get_by_role("button", name="Create project").click()
    casi = write_casi(tmp_path / "casi.txt", build_labelled_terms())
    for kind in ("inventory", "corpus"):
        site.run_command("import", kind, casi, "--project=Homonyms")

    page.get_by_role("link", name="Reports").click()
    page.get_by_label("Reports").get_by_role("link", name="Homonyms").click()
    page.get_by_label("Terms").fill("AA\nmole")
    page.get_by_role("button", name="Start the experiment").click()
    components, curves, boxes = (page.locator(".chart").nth(index) for index in range(3))
    expect(components.locator(".annotation-arrow-g")).to_have_count(2)
    expect(curves.locator(".scatterlayer .trace")).to_have_count(3)
    expect(boxes.locator(".boxlayer path.box")).to_have_count(4)
