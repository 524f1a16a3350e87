"""What a moderator or annotator must see or press is on screen and uncovered, in every language."""

import pytest
from playwright.sync_api import expect

from tests.browser.steps import PHONE, current_text, send
from tests.corpus import ABUSIVE, HARMLESS, distinct_abuse

LOCALES = ["en-IN", "ta-IN", "ml-IN"]
LAPTOP = {"viewport": {"width": 1366, "height": 768}}
LONG = f"{HARMLESS} {'romba neelamana karuthu ' * 20}".strip()
COVERED = """all => all.filter((one) => {
  const { left, right, top, bottom } = one.getBoundingClientRect();
  return [top + 2, bottom - 2].some((y) => !one.contains(document.elementFromPoint((left + right) / 2, y)));
}).map((one) => one.textContent)"""


def assert_in_reach(controls):
    expect(controls.first).to_be_visible()
    controls.page.evaluate("document.fonts.ready.then(() => new Promise(requestAnimationFrame))")
    assert controls.evaluate_all(COVERED) == []


def tops(controls):
    return {round(control.bounding_box()["y"]) for control in controls.all()}


@pytest.mark.parametrize("locale", LOCALES)
@pytest.mark.parametrize("has_touch", [True, False])
def test_the_bar_is_one_row_that_no_message_covers(site, open_page, locale, has_touch):
    send(site, [ABUSIVE, ABUSIVE, *distinct_abuse(2)])
    page = open_page("first", locale=locale, viewport=PHONE["viewport"], has_touch=has_touch)
    page.goto(site.queue)
    actions = page.locator(".current .actions button")
    assert_in_reach(actions)
    (top,) = tops(actions)
    page.keyboard.press("1")
    expect(page.locator("[data-status]")).to_contain_text("2")
    assert_in_reach(actions)
    assert tops(actions) == {top}
    page.route("**/undo/*", lambda route: route.abort())
    page.keyboard.press("u")
    expect(page.locator("[data-problem]")).to_be_visible()
    assert_in_reach(actions)


def test_the_ban_form_opens_clear_of_the_bar(site, open_page):
    send(site, distinct_abuse(5), author="ravi", thread="story")
    page = open_page("first", **PHONE)
    page.goto(site.queue)
    page.get_by_role("button", name="Ban…").tap()
    assert_in_reach(page.locator(".current [data-panel=ban] button"))


def test_on_a_laptop_the_context_pushes_nothing_off_the_screen(site, open_page):
    texts = [*[f"{LONG} {number}" for number in "ab"], ABUSIVE, *[f"{LONG} {number}" for number in "cd"]]
    send(site, texts, author="ravi", thread="story")
    page = open_page("first", **LAPTOP)
    page.goto(site.queue)
    assert_in_reach(page.locator(".current [data-key=KeyY], .current [data-key=KeyB]"))
    page.keyboard.press("?")
    expect(page.get_by_role("heading", name="Keys")).to_be_in_viewport(ratio=1)
    page.keyboard.press("Escape")
    page.keyboard.press("b")
    expect(current_text(page)).to_be_in_viewport(ratio=1)
    page.keyboard.press("Escape")
    page.keyboard.press("o")
    history, context = (page.locator(part).bounding_box() for part in ("#history", ".context"))
    assert history["x"] + history["width"] < context["x"]


@pytest.mark.parametrize(("locale", "screen"), [("en-IN", LAPTOP), ("ta-IN", PHONE), ("ml-IN", PHONE)])
def test_an_annotators_answers_are_in_reach_under_a_long_comment(install, open_page, locale, screen):
    install.add_person(locale, "annotator")
    page = open_page(locale, locale=locale, **screen)
    page.goto("/label/add/")
    page.locator("main textarea").fill(f"{locale} {LONG} {LONG}")
    page.locator("main .primary").click()
    assert_in_reach(page.locator(".current .categories.at-once button, .current .controls button"))
    assert len(tops(page.locator(".current .actions button"))) == 1
