from playwright.sync_api import expect

from tests.support.browser import create_account
from tests.support.synthetic_topics import build_labelled_terms, write_casi, write_corpus


def test_lineup_form_renders_curves_in_current_colour_scheme(site, new_page, tmp_path):
    site.start_server()
    page, errors = new_page(), []
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    create_account(page, site.get_setup_link(), "first-admin")
    page.get_by_label("Project name").fill("Topics")
    page.get_by_role("button", name="Create project").click()
    site.run_command(
        "import", "inventory", write_casi(tmp_path / "casi.txt", build_labelled_terms()), "--project=Topics"
    )
    site.run_command("import", "corpus", write_corpus(tmp_path / "topics.jsonl"), "--project=Topics")

    page.get_by_role("link", name="Reports").click()
    page.get_by_role("link", name="Line-up and sweep").click()
    page.get_by_role("button", name="Start a line-up").click()
    expect(page.locator(".chart .scatterlayer .trace")).to_have_count(7)
    buttons = page.locator(".modebar-btn").evaluate_all("all => all.map(button => button.dataset.title)")
    assert len(buttons) == 2 and not any("cloud" in title.lower() or "share" in title.lower() for title in buttons)

    chart_background = page.locator(".chart .main-svg").first
    expect(chart_background).to_have_css("background-color", "rgb(255, 255, 255)")
    page.emulate_media(color_scheme="dark")
    expect(chart_background).not_to_have_css("background-color", "rgb(255, 255, 255)")
    assert not errors
