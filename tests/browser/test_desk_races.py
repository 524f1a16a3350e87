"""The desk when comments change, the line is slow, or a finger slips."""

import pytest
from playwright.sync_api import expect

from tests.browser.steps import PHONE, SlowLine, current_text, press_and_save, ready, send, statuses
from tests.corpus import ABUSIVE, HARMLESS, distinct_abuse

EDITED = f"{ABUSIVE} unnai vettuven"


@pytest.fixture
def desk(site, open_page):
    """Sends some comments and opens the first."""

    def desk(texts, **options):
        page = open_page("first", **options)
        page.texts = send(site, distinct_abuse(texts) if isinstance(texts, int) else texts)
        page.goto(site.queue)
        expect(current_text(page)).to_have_text(page.texts[0])
        return page

    return desk


def ids_of(site):
    return f"SELECT id FROM moderation_comment WHERE site_id = {site.number} ORDER BY id"


def notice(page):
    return page.locator(".card.current .card-notice")


def settled(page):
    expect(page.locator(".single .card[hidden]")).to_have_count(0)


def double_tap(page, button, finger="touch"):
    box, device = button.bounding_box(), page.context.new_cdp_session(page)
    point, now = {"x": box["x"] + 20, "y": box["y"] + 20}, page.evaluate("Date.now() / 1000")
    # Each carries its own time, so the gap is 250 ms however slow this machine is.
    for moment in (now, now + 0.25):
        if finger == "touch":
            for kind, points in (("touchStart", [point]), ("touchEnd", [])):
                device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points, "timestamp": moment})
        else:
            for kind in ("mousePressed", "mouseReleased"):
                event = {"type": kind, **point, "button": "left", "clickCount": 1, "timestamp": moment}
                device.send("Input.dispatchMouseEvent", event)


@pytest.mark.parametrize("finger", ["mouse", "touch"])
def test_a_double_tap_decides_once_and_fast_keys_decide_each(site, desk, finger):
    page = desk(4, **(PHONE if finger == "touch" else {}))
    double_tap(page, page.get_by_role("button", name="Approve"), finger)
    expect(current_text(page)).to_have_text(page.texts[1])
    for key in "rr":
        page.keyboard.press(key)
    settled(page)
    assert statuses(site, 4) == ["approved", "rejected", "rejected", "pending"]


def test_a_double_tap_presses_nothing_on_the_next_card(site, open_page):
    texts = send(site, distinct_abuse(2), author="ravi")
    page = open_page("first", **PHONE)
    page.goto(site.queue)
    page.get_by_role("button", name="More").tap()
    # Wherever the second tap lands, Trust is there.
    page.locator(".card:not(.current) [value=trusted]").evaluate(
        "trust => Object.assign(trust.style, {position: 'fixed', inset: 0})"
    )
    double_tap(page, page.get_by_role("button", name="Reject as spam"))
    expect(current_text(page)).to_have_text(texts[1])
    settled(page)
    page.keyboard.press("r")
    settled(page)
    page.goto(f"/authors/sites/{site.number}/?author=ravi")
    expect(page.get_by_label("Standing")).not_to_have_value("trusted")
    expect(page.get_by_role("heading", name="Changes")).to_have_count(0)


@pytest.mark.parametrize("colleague", ["idle", "bans"])
def test_undo_takes_back_a_slipped_trust_and_not_the_decision_before_it(install, site, open_page, colleague):
    texts = send(site, distinct_abuse(2), author="ravi")
    page, standings = open_page("first"), f"SELECT standing FROM moderation_authorrule WHERE site_id = {site.number}"
    page.goto(site.queue)
    expect(current_text(page)).to_have_text(texts[0])
    for key in "ry":
        page.keyboard.press(key)
    expect(page.locator("[data-status]")).to_have_text("The author is trusted.")
    assert install.rows(standings) == [("trusted",)]
    if colleague == "bans":
        ban = {"standing": "banned", "reason": "abuse"}
        assert install.sign_in("second").post(f"/comments/{install.rows(ids_of(site))[0][0]}/author/", ban).ok
    press_and_save(page, "u")
    if colleague == "bans":
        expect(page.locator("[data-problem]")).to_contain_text("standing has changed since")
    else:
        expect(page.get_by_role("button", name="Trust")).to_be_visible()
    assert install.rows(standings) == [("banned",)] * (colleague == "bans")
    assert statuses(site, 2) == ["rejected", "pending"]
    page.keyboard.press("u")
    expect(current_text(page)).to_have_text(texts[0])


def test_a_refusal_shows_its_own_comment_until_it_is_seen(site, desk, open_page):
    first, second = desk(8), open_page("second")
    second.goto(site.queue)
    expect(current_text(second)).to_have_text(first.texts[4])
    second.goto(site.list)
    expect(second.locator(".card.current")).to_contain_text("Another moderator has this")
    press_and_save(second, "r")
    line = SlowLine(first, "**/decide/**")
    for key in "aa":
        first.keyboard.press(key)
    line.release()
    expect(notice(first)).to_contain_text("second rejected it")
    settled(first)
    ready(first)
    first.keyboard.press("a")
    expect(current_text(first)).to_have_text(first.texts[0])
    first.keyboard.press("Enter")
    expect(current_text(first)).to_have_text(first.texts[2])
    assert statuses(site, 3) == ["rejected", "approved", "pending"]


def test_a_report_that_comes_while_the_card_is_open_is_shown(site, open_page):
    send(site, [HARMLESS])
    site.post("reports/", json={"comment": 0, "reporter": "anu", "message": "rude"})
    page = open_page("first", **PHONE)
    page.goto(f"/queue/reported/?site={site.number}")
    expect(current_text(page)).to_be_visible()
    site.post("reports/", json={"comment": 0, "reporter": "meena", "message": "names my child"})
    page.get_by_role("button", name="Approve").tap()
    expect(notice(page)).to_contain_text("A reader reported it")
    expect(page.locator(".card.current")).to_contain_text("names my child")
    assert site.comment(0)["due_at"]


@pytest.mark.parametrize("line_is", ["quick", "slow"])
def test_an_edit_while_a_note_is_typed_is_pointed_out(site, desk, line_is):
    page = desk(2)
    page.keyboard.press("n")
    page.keyboard.type("seems fine")
    site.send_comments({"id": 0, "text": EDITED})
    line = SlowLine(page, "**/note/*")
    page.keyboard.press("Enter")
    if line_is == "slow":
        page.keyboard.press("a")
    line.release()
    expect(notice(page)).to_contain_text("Your note is saved. Its text was edited")
    ready(page)
    page.keyboard.press("a")
    expect(current_text(page)).to_have_text(EDITED)
    assert statuses(site, 2) == ["pending", "pending"]
    page.keyboard.press("Enter")
    press_and_save(page, "r")
    assert statuses(site, 2) == ["rejected", "pending"]


def test_a_selected_comment_that_changes_is_left_and_named(site, open_page):
    send(site, distinct_abuse(3))
    page = open_page("first")
    page.goto(site.list)
    for box in page.get_by_label("Select").all():
        box.check()
    site.send_comments({"id": 1, "text": EDITED})
    page.get_by_role("button", name="The selected").click()
    page.get_by_role("button", name="Approve: 2").dblclick()
    expect(page.get_by_role("heading", level=1)).to_have_text("Approved 2 comments")
    expect(page.locator("[data-left]")).to_contain_text(EDITED)
    assert statuses(site, 3) == ["approved", "pending", "approved"]


def test_an_undone_bulk_decision_says_so_when_it_is_opened_again(site, open_page):
    send(site, distinct_abuse(2))
    page = open_page("first")
    page.goto(site.list)
    page.get_by_role("button", name="All that match").click()
    page.get_by_role("button", name="Approve: 2").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Approved 2 comments")
    result = page.url
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Undone: 2 comments")
    page.goto(result)
    expect(page.get_by_role("heading", level=1)).to_have_text("Undone: 2 comments")
    expect(page.get_by_role("button", name="Undo")).to_have_count(0)


def test_a_flood_that_is_partly_undone_says_so_and_returns_only_those(install, site, open_page):
    send(site, [ABUSIVE] * 4)
    page = open_page("first")
    page.goto(site.queue)
    expect(page.locator(".card.current")).to_contain_text("Decides 3 copies too")
    page.keyboard.press("r")
    settled(page)
    site.send_comments({"id": 0, "text": EDITED})
    other = open_page("second")
    other.goto(f"/comments/{install.rows(ids_of(site))[0][0]}/")
    expect(other.locator(".controls")).to_be_visible()
    press_and_save(other, "a")
    page.keyboard.press("u")
    expect(page.locator("[data-status]")).to_contain_text("3 of 4 undone")
    expect(current_text(page)).to_have_text(ABUSIVE)
    ready(page)
    page.keyboard.press("r")
    settled(page)
    assert statuses(site, 4) == ["approved", "rejected", "rejected", "rejected"]


def test_a_failed_load_says_so_until_it_recovers(site, open_page):
    texts = send(site, distinct_abuse(1))
    page = open_page("first")
    page.route("**/next/*", lambda route: route.abort())
    page.goto(site.queue)
    expect(page.get_by_text("could not be loaded")).to_be_visible()
    expect(page.locator("[data-empty]")).to_be_hidden()
    page.unroute("**/next/*")
    expect(current_text(page)).to_have_text(texts[0])
    expect(page.get_by_text("could not be loaded")).to_be_hidden()


def test_two_tabs_show_different_comments_and_a_reload_the_same(site, desk):
    page = desk(8)
    other = page.context.new_page()
    other.goto(site.queue)
    expect(current_text(other)).to_have_text(page.texts[4])
    page.reload()
    expect(current_text(page)).to_have_text(page.texts[0])


@pytest.mark.parametrize("change", ["note", "language"])
def test_a_change_and_a_decision_at_once_on_a_slow_line(install, site, desk, change):
    page = desk(2)
    line = SlowLine(page, f"**/{change}/*")
    page.keyboard.press("n")
    page.keyboard.type("known troll")
    if change == "note":
        page.keyboard.press("Enter")
    else:
        page.get_by_role("button", name="Language").click()
        page.get_by_role("button", name="Malayalam").click()
    page.keyboard.press("a")
    line.release()
    settled(page)
    expect(page.locator(".card .text")).to_have_text(page.texts[1:])
    notes = f"SELECT text FROM moderation_note WHERE comment_id IN ({ids_of(site)})"
    assert (statuses(site, 2), install.rows(notes)) == (["approved", "pending"], [("known troll",)])


def test_a_typed_note_goes_with_a_rejection(site, desk):
    page = desk(1)
    page.keyboard.press("n")
    page.keyboard.type("told the editor")
    page.get_by_role("button", name="Reject R").click()
    settled(page)
    page.goto(f"/queue/rejected/?site={site.number}")
    expect(page.locator(".card")).to_contain_text("Note from first told the editor")


@pytest.mark.parametrize("away", ["reload", "history"])
def test_undo_outlives_the_page(site, desk, away):
    page = desk(2)
    page.keyboard.press("a")
    settled(page)
    if away == "reload":
        page.reload()
    else:
        page.keyboard.press("o")
        page.wait_for_url("**/comments/*/")
        page.go_back()
    expect(current_text(page)).to_have_text(page.texts[1])
    page.keyboard.press("u")
    expect(current_text(page)).to_have_text(page.texts[0])
    assert statuses(site, 1) == ["pending"]


def test_two_decisions_on_a_comments_page_are_both_undone(site, desk):
    page = desk(1)
    page.keyboard.press("o")
    expect(page.locator(".alone .controls")).to_be_visible()
    for key in "aruu":
        page.keyboard.press(key)
    expect(page.locator("#history").get_by_text("Undone")).to_have_count(2)
    assert statuses(site, 1) == ["pending"]


def test_two_quick_undos_end_on_the_skipped_comment_which_stays_yours(site, desk, open_page):
    page = desk(3)
    line = SlowLine(page, "**/decide/**")
    for key in "sauu":
        page.keyboard.press(key)
    with page.expect_response("**/resume/*"):
        line.release()
    expect(page.locator(".card .text")).to_have_text(page.texts)
    expect(current_text(page)).to_have_text(page.texts[0])
    other = open_page("second")
    other.goto(site.queue)
    expect(other.locator("[data-empty]")).to_be_visible()


def test_the_next_long_comment_opens_at_its_top(desk):
    page = desk([f"{text} {'romba neelamana karuthu ' * 60}".strip() for text in distinct_abuse(2)], **PHONE)
    page.evaluate("scrollTo(0, 900)")
    page.get_by_role("button", name="Reject", exact=True).tap()
    expect(current_text(page)).to_have_text(page.texts[1])
    expect(page.locator(".card.current header")).to_be_in_viewport()


def test_blur_covers_abuse_wherever_it_is_shown(install, site, open_page):
    install.add_person("gentle", "moderator")
    install.execute("UPDATE common_user SET blur_words = true WHERE username = 'gentle'")
    site.send_comments([{"id": "p", "text": ABUSIVE, "thread": "t"}, {"id": 0, "text": f"{ABUSIVE} mudhal"}])
    site.send_comments({"id": 0, "text": "டேய் தேவிடியா பயலே"})
    site.send_comments({"id": 1, "text": "போடா தேவிடியா மவனே", "parent": "p", "thread": "t"})
    ((edited,), (reply,)) = install.rows(ids_of(site))[1:]
    page, filtered = open_page("gentle"), f"site={site.number}"
    readable = """() => {
      const found = [], texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
      while (texts.nextNode()) if (/th?e+vi[dt]iy|தேவிடியா/.test(texts.currentNode.data)) {
        let box = texts.currentNode.parentElement;
        while (box && getComputedStyle(box).filter === "none") box = box.parentElement;
        found.push(!box);
      }
      return found;
    }"""
    bulk = f"/queue/pending/bulk/?{filtered}&whole=true&verdict=spam"
    for address in (site.list, f"/comments/{edited}/", f"/comments/{reply}/", f"/log/?{filtered}", bulk):
        page.goto(address)
        assert set(page.evaluate(readable)) == {False}, address
    page.keyboard.press("v")
    assert set(page.evaluate(readable)) == {True}
