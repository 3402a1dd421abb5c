import csv
import json

from playwright.sync_api import expect

from curator.projects.job_handlers import DEMO_DIRECTORY
from tests.support.browser import create_account

MARKUP_PAYLOAD = "<script>throw 'ran'</script><img src=x onerror=\"throw 'ran'\">"


def test_new_site_imports_runs_reviews_and_exports(site, new_page, tmp_path):
    corpus = tmp_path / "abstracts.jsonl"
    with (DEMO_DIRECTORY / "corpus.jsonl").open(encoding="utf-8") as lines:
        records = [json.loads(line) for line in lines]
    corpus.write_text(
        "".join(json.dumps({**record, "text": f"{record['text']} {MARKUP_PAYLOAD}"}) + "\n" for record in records)
    )
    site.start_server()
    page = new_page()
    create_account(page, site.get_setup_link(), "first-admin")
    page.get_by_label("Project name").fill(f"Team {MARKUP_PAYLOAD}")
    page.get_by_role("button", name="Create project").click()

    page.get_by_role("link", name="Import an inventory").click()
    page.get_by_label("Inventory files").set_input_files(DEMO_DIRECTORY / "inventory.csv")
    page.get_by_role("button", name="Import inventory").click()
    expect(page.get_by_text("Read 5 terms, 10 senses")).to_be_visible()
    page.get_by_label("Corpus files").set_input_files(corpus)
    page.get_by_role("button", name="Import corpus").click()
    expect(page.get_by_text(f"Read {len(records)} documents")).to_be_visible()

    page.get_by_role("link", name="Start a run").click()
    page.get_by_label("Terms", exact=True).fill("PCA\nXYZZY")
    page.get_by_role("button", name="check spellings").click()
    expect(page.get_by_text("Not in this corpus")).to_be_visible()
    page.get_by_role("button", name="Start the run").click()
    expect(page.get_by_text("Not in the corpus: 1.")).to_be_visible()

    page.get_by_role("link", name="Review cards").click()
    expect(page.locator(".card:visible")).to_be_visible()
    page.keyboard.press("o")
    expect(page.locator("#peek .document")).to_contain_text(MARKUP_PAYLOAD)
    page.keyboard.press("Escape")
    page.keyboard.type(f"n={MARKUP_PAYLOAD}\n")
    expect(page.locator(".senses")).to_contain_text(MARKUP_PAYLOAD)
    expect(page.locator("#progress-text")).to_contain_text("1 of")

    page.get_by_role("link", name="Inventory", exact=True).click()
    expect(page.locator(".chip.new")).to_contain_text(MARKUP_PAYLOAD)
    page.get_by_role("link", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Export").click()
    text = download.value.path().read_text(encoding="utf-8-sig")
    (accepted,) = [row for row in csv.DictReader(text.splitlines()) if row["decided_by"]]
    assert (accepted["term"], accepted["name"], accepted["decided_by"]) == ("PCA", f"'={MARKUP_PAYLOAD}", "first-admin")
    assert accepted["run"] == "Run 1: auto on abstracts"
    assert "Traceback" not in site.log_path.read_text()
