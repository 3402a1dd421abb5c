import csv

from playwright.sync_api import expect

from tests.support.browser import create_account, open_demo_review


def open_tab(page, name):
    page.get_by_role("link", name="Team", exact=True).click()
    page.get_by_role("link", name=name, exact=True).click()


def test_adjudicated_disagreements_appear_in_export(site, new_page):
    site.start_server()
    admin = new_page()
    create_account(admin, site.get_setup_link(), "admin")
    open_demo_review(admin)
    open_tab(admin, "Settings")
    admin.get_by_label("Reviewers for each term").fill("2")
    admin.get_by_label("Guidelines").fill("Name senses in <i>lower</i> case.")
    admin.get_by_role("button", name="Save settings").click()
    pages = {}
    for name, role in (("ann", "Annotator"), ("bo", "Annotator"), ("cy", "Adjudicator")):
        open_tab(admin, "Members")
        admin.get_by_label("Role", exact=True).select_option(label=role)
        admin.get_by_role("button", name="Make an invitation link").click()
        pages[name] = new_page()
        create_account(pages[name], admin.get_by_label("Send this link").input_value(), name)
        pages[name].get_by_role("link", name="Demo").click()
    ann, bo, cy = pages.values()
    open_tab(admin, "Assignments")
    for label in ("unsettled terms", "ann", "bo"):
        admin.get_by_role("checkbox", name=label, exact=len(label) < 4).check()
    admin.get_by_role("button", name="Assign").click()
    expect(admin.get_by_text("terms assigned")).to_be_visible()

    def review_cards(page, keys):
        page.get_by_role("link", name="Review", exact=True).click()
        expect(page.locator(".card:visible")).to_be_visible()
        assert "pump" not in page.locator(".verdict").inner_text()
        page.keyboard.press("i")
        expect(page.locator("#peek")).to_contain_text("Name senses in <i>lower</i> case.")
        page.keyboard.press("Escape")
        page.keyboard.type(keys)
        expect(page.locator("#progress-text")).to_contain_text("3 of")
        expect(page.locator("#saving")).to_be_empty()

    review_cards(ann, "nann's pump\n/ann's\nrclearly a vessel\nnann's vessel\n")
    review_cards(bo, "nbo's pump\n/bo's\nrjust a template\nx")

    cy.get_by_role("link", name="Review", exact=True).click()
    cy.get_by_role("link", name="Adjudicate").click()
    cy.get_by_role("link", name="Start with the first").click()
    expect(cy.locator(".opinion")).to_contain_text(["clearly a vessel", "just a template"])
    expect(cy.locator("a.line").first).to_be_visible()
    cy.wait_for_load_state()
    for keys, expected_status in (
        ("rnot sure\n2", "Not a sense"),
        ("z", None),
        ("1", "ann's vessel"),
        ("2", "bo's pump"),
    ):
        with cy.expect_navigation():
            cy.keyboard.type(keys)
        expect(cy.get_by_role("status")).to_contain_text([expected_status] if expected_status else [])
    expect(cy.get_by_text("No disagreement is waiting")).to_be_visible()

    # Undoing a second ruling on a card restores the first, even if the undo was queued offline.
    cy.get_by_role("link", name="Decided").click()
    cy.get_by_role("link", name="candidate 3").click()
    cy.wait_for_load_state()
    with cy.expect_navigation():
        cy.keyboard.type("u")
    cy.context.set_offline(True)
    cy.keyboard.type("zz")
    expect(cy.locator("#saving")).to_have_text("1 unsent")
    cy.context.set_offline(False)
    expect(cy.locator(".standing")).to_contain_text("ann's vessel")
    open_tab(cy, "Dashboard")
    expect(cy.get_by_text("67% of 3 cards judged alike")).to_be_visible()

    cy.get_by_role("link", name="Inventory", exact=True).click()
    cy.get_by_role("link", name="Export", exact=True).click()
    with cy.expect_download() as download:
        cy.get_by_role("button", name="Export").click()
    rows = csv.DictReader(download.value.path().read_text(encoding="utf-8-sig").splitlines())
    assert [(row["name"], row["decided_by"]) for row in rows if row["decided_by"]] == [
        ("bo's pump", "cy"),
        ("ann's vessel", "cy"),
    ]
    assert "Traceback" not in site.log_path.read_text()
