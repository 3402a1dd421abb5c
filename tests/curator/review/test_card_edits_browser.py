from playwright.sync_api import expect

from tests.support.demo_site import open_review


def test_keyboard_shortcuts_edit_and_spot_check_cards(demo_page):
    page = open_review(demo_page)
    cards, status, card = (page.locator("[data-go]"), page.locator("#last-action"), page.locator(".card:visible"))
    card_count = cards.count()

    page.keyboard.type("e j x")
    expect(card).to_contain_text("struck out 2 contexts")
    page.keyboard.type("ena rare sense\n")
    expect(cards.filter(has_text="a rare sense")).to_have_attribute("data-kind", "new")
    page.keyboard.type("z")
    expect(cards).to_have_count(card_count)
    expect(card).to_contain_text("struck out 2 contexts")
    page.keyboard.type("z")
    expect(card).not_to_contain_text("struck out")
    page.keyboard.type("em\n")
    expect(cards).to_have_count(card_count - 1)
    page.keyboard.type("ef")
    expect(status).to_contain_text("cut in two")
    expect(cards).to_have_count(card_count)

    page.keyboard.type("eb")
    page.get_by_role("button", name="Draw the contexts").click()
    expect(page.locator(".passage:visible")).to_be_visible()
    page.keyboard.type("yyyyzx")
    expect(page.locator("#result")).to_contain_text("75%")
