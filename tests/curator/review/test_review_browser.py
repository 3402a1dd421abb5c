"""Keys, clicks, undo and standings on the review page."""

import pytest
from playwright.sync_api import expect

from tests.support.demo_site import open_review, read_verdicts, wait_for_empty_queue

COMMENTS_QUERY = "select comment from inventory_verdict order by candidate_id"


def hold_next_term(page):
    """Leave requests for the next term unanswered. Return the list that collects their routes."""
    routes = []
    page.route("**/next/", lambda route: routes.append(route))
    return routes


def release_next_term(page, routes):
    while routes:
        routes.pop().continue_()
    page.unroute("**/next/")


@pytest.mark.parametrize("latency", [0, 300])
def test_fast_typing_assigns_each_verdict_to_correct_card(demo_page, demo_site, latency):
    page = open_review(demo_page)
    network = page.context.new_cdp_session(page)
    network.send("Network.enable")
    conditions = {"offline": False, "latency": latency, "downloadThroughput": -1, "uploadThroughput": -1}
    network.send("Network.emulateNetworkConditions", conditions)
    # The sense names consist of letters that are also shortcuts.
    verdict_inputs = [("u", "unclear", ""), ("nzux {0}\n", "new", "zux {0}"), ("x", "not-a-sense", "")]
    card_inputs = [(card, *verdict_inputs[index % 3]) for index, card in enumerate(demo_site.cards)]
    for card, keys, _, _ in card_inputs:
        expect(page.locator(f'[data-card="{card}"]')).to_be_visible()
        page.keyboard.type(keys.format(card))
    page.keyboard.type("nzz\nuu")
    expect(page.locator("#finished")).to_be_visible()
    assert read_verdicts(page, demo_site) == sorted(
        (card, kind, name.format(card)) for card, _, kind, name in card_inputs
    )
    assert demo_site.execute_sql("select count(*) from inventory_verdict where seconds > 0") == [(len(card_inputs),)]


def test_keys_pressed_while_next_term_loads_are_discarded(demo_page, demo_site):
    routes, card_count = hold_next_term(demo_page), demo_site.first_term_card_count
    open_review(demo_page).keyboard.type("x" * (card_count + 3))
    expect(demo_page.locator("#loading")).to_be_visible()
    expect(demo_page.locator(".card:visible")).to_have_count(0)
    release_next_term(demo_page, routes)
    expect(demo_page.locator(f'[data-card="{demo_site.cards[card_count]}"]')).to_be_visible()
    assert read_verdicts(demo_page, demo_site) == [(card, "not-a-sense", "") for card in demo_site.cards[:card_count]]


def test_undo_while_next_term_loads_reopens_last_card(demo_page, demo_site):
    routes = hold_next_term(demo_page)
    *earlier_cards, last_card = demo_site.cards[: demo_site.first_term_card_count]
    open_review(demo_page).keyboard.type("x" * len(earlier_cards) + "xuz")
    with demo_page.expect_request_finished(lambda request: request.url.endswith("/next/")):
        release_next_term(demo_page, routes)
    assert read_verdicts(demo_page, demo_site) == [(card, "not-a-sense", "") for card in earlier_cards]
    expect(demo_page.locator(f'[data-card="{last_card}"]')).to_be_visible()


def test_double_click_gives_one_verdict(demo_page, demo_site):
    open_review(demo_page).get_by_role("button", name="Not a sense").dblclick()
    assert read_verdicts(demo_page, demo_site) == [(demo_site.cards[0], "not-a-sense", "")]
    demo_page.locator(".senses button").first.dblclick()
    assert [card for card, _, _ in read_verdicts(demo_page, demo_site)] == demo_site.cards[:2]


def test_undo_crosses_terms_and_logs_undos_instead_of_verdicts(demo_page, demo_site):
    card_count = demo_site.first_term_card_count
    open_review(demo_page).keyboard.type("npump\n")
    wait_for_empty_queue(demo_page)
    original_rows = demo_site.execute_sql("select decision_id, given_at from inventory_verdict")
    demo_page.keyboard.type("kx" + "u" * (card_count - 1))
    expect(demo_page.locator(f'[data-card="{demo_site.cards[card_count]}"]')).to_be_visible()
    demo_page.keyboard.type("u" + "z" * (card_count + 1))
    expect(demo_page.locator(".standing")).to_contain_text("New sense “pump”")
    assert read_verdicts(demo_page, demo_site) == [(demo_site.cards[0], "new", "pump")]
    assert demo_site.execute_sql("select decision_id, given_at from inventory_verdict") == original_rows


def test_undo_reverts_comment_before_earlier_verdicts(demo_page, demo_site):
    open_review(demo_page).keyboard.type("uxkkra late comment\n")
    wait_for_empty_queue(demo_page)
    assert demo_site.execute_sql(COMMENTS_QUERY) == [("a late comment",), ("",)]
    demo_page.keyboard.type("z")
    expect(demo_page.get_by_label("Comment on this card")).to_have_value("")
    demo_page.keyboard.type("jjra draft\nz")
    expect(demo_page.get_by_label("Comment on this card")).to_have_value("")
    assert [kind for _, kind, _ in read_verdicts(demo_page, demo_site)] == ["unclear", "not-a-sense"]
    assert demo_site.execute_sql(COMMENTS_QUERY) == [("",), ("",)]


def test_undo_after_reload_restores_earlier_verdict_and_accepts_next(demo_page, demo_site):
    open_review(demo_page).keyboard.type("ukxk")
    wait_for_empty_queue(demo_page)
    demo_page.reload()
    demo_page.keyboard.type("z")
    expect(demo_page.locator(".standing")).to_contain_text("Unclear")
    demo_page.keyboard.type("xk")
    wait_for_empty_queue(demo_page)
    demo_page.reload()
    demo_page.context.set_offline(True)
    demo_page.keyboard.type("znpump\n")
    demo_page.context.set_offline(False)
    assert read_verdicts(demo_page, demo_site) == [(demo_site.cards[0], "new", "pump")]


def test_duplicate_cards_are_accepted_and_undone_together(demo_page, demo_site):
    first_card, *duplicates = demo_site.cards[:3]
    demo_site.execute_sql("update inventory_candidate set twin_of = case when id in (?, ?) then 0 end", *duplicates)
    open_review(demo_page).keyboard.type("npump\nt")
    assert read_verdicts(demo_page, demo_site) == [
        (first_card, "new", "pump"),
        *((duplicate, "wholly", "pump") for duplicate in duplicates),
    ]
    demo_page.keyboard.type("z")
    assert read_verdicts(demo_page, demo_site) == [(first_card, "new", "pump")]


def test_naming_concept_id_preserves_undo_stack(demo_page, demo_site):
    senses_query = """select id, name from inventory_sense
        where term_id = (select term_id from inventory_termrun order by id) order by id"""
    sense, name = demo_site.execute_sql(senses_query)[0]
    demo_site.execute_sql("update inventory_sense set name = '', concept = 'C0000001' where id = ?", sense)
    page = open_review(demo_page)
    page.keyboard.press("u")
    page.get_by_role("link", name="About C0000001").press("Enter")
    expect(page.get_by_label("Name of C0000001")).to_be_focused()
    page.keyboard.type(f"{name}\n")
    expect(page.locator(".senses")).to_contain_text(name)
    assert demo_site.execute_sql(senses_query)[0] == (sense, name)
    page.keyboard.press("z")
    expect(page.locator("#last-action")).to_contain_text("candidate 1: undone")
    assert read_verdicts(page, demo_site) == []


# Last in the module, because its run supersedes the cards that the other tests judge.
def test_double_click_starts_one_run_whose_cards_show_coverage(demo_page, demo_site):
    page = open_review(demo_page)
    first_run_url, term = page.url, page.locator(".card-list h1").inner_text()
    page.keyboard.type("npump\n")
    wait_for_empty_queue(page)
    page.goto("/p/1/runs/new/")
    page.get_by_label("Terms", exact=True).fill(term)
    page.get_by_role("button", name="check spellings").click()
    page.wait_for_load_state()
    page.get_by_role("button", name="Start the run").dblclick(delay=30)
    page.get_by_role("link", name="Review cards").wait_for()
    assert demo_site.execute_sql("select count(*) from inventory_run") == [(2,)]

    page.goto(first_run_url)
    page.keyboard.type("j")
    expect(page.locator(".standing")).to_contain_text("Superseded")
    expect(page.locator(".card:visible")).to_contain_text(f"Candidate 2 of {demo_site.first_term_card_count}")
    ((term_run,),) = demo_site.execute_sql("select max(id) from inventory_termrun")
    page.goto(f"/p/1/review/{term_run}/")
    page.locator(".carried").first.click()
    expect(page.locator(".standing")).to_contain_text("Overlaps “pump”, by ada Decided on another run's card")
    page.keyboard.type("zronly a draft\n")
    assert len(read_verdicts(page, demo_site)) == 1
    page.keyboard.type("uz")
    assert len(read_verdicts(page, demo_site)) == 1
    expect(page.locator(".standing")).to_contain_text("Decided on another run's card")
