"""The decision queue under network failures, expired logins, closed tabs and two tabs."""

import json

from playwright.sync_api import expect

from tests.support.browser import create_account
from tests.support.demo_site import VERDICTS_QUERY, open_review, read_verdicts, sign_in, wait_for_empty_queue

ANSWERS_QUERY = """select answer from inventory_check
    where sample_id = (select max(id) from inventory_sample) and answer != '' order by id"""


def start_spot_check(page, demo_site):
    page.goto(f"/p/1/cards/{demo_site.cards[0]}/spot-check/")
    page.get_by_role("button", name="Draw the contexts").click()
    expect(page.locator(".passage:visible")).to_be_visible()


def read_answers(page, demo_site):
    wait_for_empty_queue(page)
    return [answer for (answer,) in demo_site.execute_sql(ANSWERS_QUERY)]


def test_offline_review_queues_verdicts_and_discards_keys_for_unloaded_term(demo_page, demo_site):
    card_count = demo_site.first_term_card_count
    demo_page.route("**/next/", lambda route: route.abort())
    open_review(demo_page).context.set_offline(True)
    demo_page.keyboard.type("u" * card_count + "xxx")
    expect(demo_page.locator("#connection")).to_contain_text("cannot be reached")
    expect(demo_page.locator("#stranded")).to_be_visible()
    demo_page.keyboard.type("x")
    demo_page.unroute("**/next/")
    demo_page.context.set_offline(False)
    expect(demo_page.locator(".card:visible")).to_be_visible()
    assert read_verdicts(demo_page, demo_site) == [(card, "unclear", "") for card in demo_site.cards[:card_count]]
    expect(demo_page.locator("#connection")).to_be_hidden()


def test_offline_verdicts_follow_retyped_sense(demo_page, demo_site):
    open_review(demo_page).keyboard.type("nfoo\n")
    wait_for_empty_queue(demo_page)
    demo_page.context.set_offline(True)
    demo_page.keyboard.type("znbar\n/bar\n/bar\n")
    demo_page.context.set_offline(False)
    first, second, third = demo_site.cards[:3]
    expected_verdicts = [(first, "new", "bar"), (second, "wholly", "bar"), (third, "wholly", "bar")]
    assert read_verdicts(demo_page, demo_site) == expected_verdicts
    expect(demo_page.locator("#refusal")).to_be_hidden()


def test_offline_verdict_restores_sense_that_earlier_one_withdrew(demo_page, demo_site):
    open_review(demo_page).keyboard.type("nfoo\n")
    wait_for_empty_queue(demo_page)
    demo_page.context.set_offline(True)
    demo_page.keyboard.type("kx/foo\nku")
    demo_page.context.set_offline(False)
    assert [kind for _, kind, _ in read_verdicts(demo_page, demo_site)] == ["not-a-sense", "unclear"]
    expect(demo_page.locator("#refusal")).to_be_hidden()


def test_rejected_verdict_does_not_invalidate_its_correction(demo_page, demo_site):
    open_review(demo_page).context.set_offline(True)
    demo_page.get_by_label("Name of the new sense").evaluate("field => field.removeAttribute('maxlength')")
    demo_page.get_by_label("Name of the new sense").fill("long " * 100)
    demo_page.keyboard.type("\nku")
    demo_page.context.set_offline(False)
    assert read_verdicts(demo_page, demo_site) == [(demo_site.cards[0], "unclear", "")]
    assert demo_page.locator("#refusal").inner_text().count("was not saved") == 1


def test_other_tabs_show_and_send_verdicts_of_closed_tab_once(demo_page, demo_site):
    context = demo_page.context
    log_query = "select count(*) from inventory_decision"
    ((decision_count,),) = demo_site.execute_sql(log_query)
    context.route("**/verdict/", lambda route: route.abort())
    open_review(demo_page).keyboard.type("ukxuz")
    demo_page.close()
    tabs = [context.new_page(), context.new_page()]
    for tab, path in zip(tabs, ("/", "/p/1/inventory/"), strict=True):
        tab.goto(path)
        expect(tab.locator("#saving")).to_have_text("4 unsent")
    tabs[1].get_by_text("What is unsent").click()
    expect(tabs[1].locator("#connection")).to_contain_text("candidate 2: undo")
    context.unroute("**/verdict/")
    for tab in tabs:
        assert read_verdicts(tab, demo_site) == [(demo_site.cards[0], "not-a-sense", "")]
        expect(tab.locator(".queue-notice:visible")).to_have_count(0)
    assert demo_site.execute_sql(log_query) == [(decision_count + 4,)]


def test_verdicts_stored_by_version_1_are_sent_in_order(demo_page, demo_site):
    demo_page.goto("/")
    card = demo_site.cards[0]
    for order, judgement in enumerate(
        [{"kind": "unclear", "token": "9-9-9", "seen": ""}, {"kind": "not-a-sense", "token": "1-1-1", "seen": "9-9-9"}]
    ):
        entry = {"url": f"/p/1/cards/{card}/verdict/", "judgement": judgement, "sheet": 1, "card": card}
        item = [f"verdict:1:/p/1/:{judgement['token']}", json.dumps(entry | {"place": "PCA", "order": order})]
        demo_page.evaluate("([key, value]) => localStorage.setItem(key, value)", item)
    demo_page.reload()
    assert read_verdicts(demo_page, demo_site) == [(card, "not-a-sense", "")]


def test_verdict_waits_for_its_author_to_sign_in(demo_page, demo_site):
    demo_page.goto("/p/1/members/")
    demo_page.get_by_role("button", name="Make an invitation link").click()
    invitation_link = demo_page.get_by_label("Send this link").input_value()
    open_review(demo_page).context.clear_cookies(name="sensewright_session")
    demo_page.keyboard.type("rtwo drugs?\nnpump\n")
    expect(demo_page.locator("#connection")).to_contain_text("signed out")

    other_tab = demo_page.context.new_page()
    with demo_page.expect_response(lambda response: response.status == 401):
        create_account(other_tab, invitation_link, "bo")
    expect(other_tab.locator("#saving")).to_be_empty()
    assert demo_site.execute_sql(VERDICTS_QUERY) == []

    demo_page.get_by_role("link", name="Sign in again as ada").click()
    sign_in(demo_page, "ada")
    assert read_verdicts(demo_page, demo_site) == [(demo_site.cards[0], "new", "pump")]
    assert demo_site.execute_sql("select user_id, comment from inventory_verdict") == [(1, "two drugs?")]
    demo_site.login = demo_page.context.storage_state()


def test_stale_tab_shows_rejection_until_dismissed(demo_page, demo_site):
    stale_page = open_review(demo_page.context.new_page())
    open_review(demo_page).keyboard.type("u")
    wait_for_empty_queue(demo_page)
    stale_page.keyboard.type("x")
    expect(stale_page.locator("#refusal")).to_contain_text("your verdict was not saved")
    assert read_verdicts(stale_page, demo_site) == [(demo_site.cards[0], "unclear", "")]
    stale_page.keyboard.type("k")
    expect(stale_page.locator(".standing")).to_contain_text("Unclear")
    stale_page.keyboard.type("x")
    assert read_verdicts(stale_page, demo_site) == [(demo_site.cards[0], "not-a-sense", "")]
    stale_page.goto("/")
    stale_page.get_by_role("button", name="Dismiss").click()
    expect(demo_page.locator("#refusal")).to_be_hidden()


def test_entry_that_server_fails_on_can_be_discarded(demo_page, demo_site):
    demo_page.route(f"**/cards/{demo_site.cards[0]}/verdict/", lambda route: route.fulfill(status=500))
    demo_page.on("dialog", lambda dialog: dialog.accept())
    open_review(demo_page).keyboard.type("ux")
    demo_page.get_by_text("What is unsent").click()
    demo_page.get_by_role("button", name="Discard the first").click()
    assert read_verdicts(demo_page, demo_site) == [(demo_site.cards[1], "not-a-sense", "")]


def test_sample_answers_survive_expired_login(demo_page, demo_site):
    start_spot_check(demo_page, demo_site)
    demo_page.keyboard.type("yy")
    wait_for_empty_queue(demo_page)
    demo_page.context.clear_cookies(name="sensewright_session")
    demo_page.keyboard.type("xxyyx")
    expect(demo_page.get_by_role("link", name="Sign in again")).to_be_visible()
    demo_page.reload()
    sign_in(demo_page, "ada")
    expect(demo_page.locator("[data-check]:visible")).to_contain_text("8 of")
    assert read_answers(demo_page, demo_site) == ["right", "right", "wrong", "wrong", "right", "right", "wrong"]
    expect(demo_page.locator("#result")).to_contain_text("Of 7 checked")


def test_sample_undo_restores_replaced_answer_even_after_reload(demo_page, demo_site):
    start_spot_check(demo_page, demo_site)
    demo_page.keyboard.type("yyykkxz")
    expect(demo_page.locator("[data-check]:visible .badge")).to_have_text("Right")
    assert read_answers(demo_page, demo_site) == ["right"] * 3
    demo_page.reload()
    demo_page.keyboard.type("z")
    expect(demo_page.locator("[data-check]:visible")).to_contain_text("3 of")
    demo_page.get_by_role("button", name="Wrong").dblclick()
    assert read_answers(demo_page, demo_site) == ["right", "right", "wrong"]


def test_form_is_submitted_once_while_response_is_pending(demo_page, demo_site):
    ((sample_count,),) = demo_site.execute_sql("select count(*) from inventory_sample")
    demo_page.goto("/p/1/terms/1/samples/")
    # Two separate clicks: a slow double click, which the browser does not count as one.
    prevented_flags = demo_page.get_by_role("button", name="Start the audit").evaluate("""button => {
        const flags = [];
        addEventListener("submit", (event) => flags.push(event.defaultPrevented));
        button.click();
        button.click();
        return flags;
    }""")
    assert prevented_flags == [False, True]
    expect(demo_page.locator(".passage:visible")).to_be_visible()
    assert demo_site.execute_sql("select count(*) from inventory_sample") == [(sample_count + 1,)]
