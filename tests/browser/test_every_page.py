"""Every page, on an install whose every text holds HTML: it stays text, axe finds nothing serious, and it fits."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.steps import PHONE
from tests.corpus import ABUSIVE, labelled_comments, write_csv

HTML = "\"'><img src=x id=injected><script>document.title='ran'</script>"
WITH_HTML = """/queue/urgent/ /queue/pending/ /queue/reported/ /queue/pending/list/ /queue/all/list/?q=punda
    /queue/pending/bulk/?whole=true&verdict=spam /comments/1/ /comments/1/erase/ /log/ /dashboard/ /stories/
    /complaints/1/ /label/queues/useful/ /data/ /data/1/ /data/imports/1/ /sites/ /sites/1/ /changes/"""
OTHERS = """/queue/asked/ /upload/ /authors/ /complaints/ /reports/ /label/ /label/add/ /label/agreement/
    /label/guidelines/ /data/imports/ /models/ /models/ta/ /models/ta/train/ /models/runs/1/ /sites/1/connections/
    /sites/1/thresholds/ta/ /sites/1/categories/ /sites/1/words/ /sites/1/authors/ /sites/1/keys/ /sites/1/webhook/
    /sites/1/complaints/ /sites/1/connections/youtube/connect/ /complaints/new/ /holds/comments/1/
    /people/ /people/1/ /account/ /alerts/ /privacy/ /retention/ /holds/ /status/ /login/ /missing/"""
LOOKS = {"light": {}, "dark phone in Tamil": {"color_scheme": "dark", "locale": "ta-IN", **PHONE}}
WIDTHS = {"desk": {"viewport": {"width": 1366, "height": 768}}, "phone": PHONE}
# What is wider than its place: the page, a table that must be scrolled sideways, or the contents of a panel.
TOO_WIDE = """() => [document.documentElement, ...document.querySelectorAll(".scrolls, .panel")]
  .filter((box) => box.scrollWidth > box.clientWidth + 1).map((box) => box.innerText.slice(0, 40))"""


@pytest.fixture(scope="module", autouse=True)
def stocked(install):
    install.add_person("chief", "moderator", "annotator", "admin")
    rows = [(f"{text} {HTML}", label) for text, label in labelled_comments(90)]
    install.run("import", write_csv(install.folder / "l.csv", ["text", "label"], [*rows, (HTML, "")]), "--language=ta")
    install.run("train", "--language=ta", "--promote=always")
    site = install.add_site(f"<b id=injected>{HTML}"[:100])
    fields = {"author": HTML, "thread": HTML, "url": "javascript:document.title='ran'", "parent": "0"}
    site.send_comments([{"id": n, "text": f"{ABUSIVE} {'ஆ' * 90 * n} {HTML}", **fields} for n in range(2)])
    site.send_comments({"id": "care", "text": f"i want to end my life tonight, goodbye\n{HTML}", **fields})
    site.post("reports/", json={"comment": 1, "reporter": HTML, "message": HTML})


@pytest.mark.parametrize("look", LOOKS)
def test_every_page(open_page, look):
    page, faults = open_page("chief", **LOOKS[look]), {}
    for address in (*WITH_HTML.split(), *OTHERS.split()):
        page.goto(address)
        if address in WITH_HTML.split():
            expect(page.locator("main"), address).to_contain_text("<img src=x id=injected>")
        expect(page.locator("#injected, a[href^=javascript]")).to_have_count(0)
        violations = Axe().run(page).response["violations"]
        serious = [
            (one["id"], one["nodes"][0]["html"]) for one in violations if one["impact"] in ("serious", "critical")
        ]
        if serious:
            faults[address] = serious
    assert not faults


@pytest.mark.parametrize("width", WIDTHS)
@pytest.mark.parametrize("locale", ["en-IN", "ta-IN", "ml-IN"])
def test_nothing_is_out_of_sight_to_the_side(open_page, locale, width):
    page, faults = open_page("chief", locale=locale, **WIDTHS[width]), {}
    today = page.evaluate("new Date().toLocaleDateString('sv', {timeZone: 'Asia/Kolkata'})")
    for address in (*WITH_HTML.split(), *OTHERS.split(), f"/reports/monthly/{today[:8]}01/"):
        page.goto(address)
        page.evaluate("document.fonts.ready")
        if too_wide := page.evaluate(TOO_WIDE):
            faults[address] = too_wide
    assert not faults


def test_on_a_phone_a_tables_cells_carry_their_headings(open_page):
    page = open_page("chief", **PHONE)
    page.goto("/sites/1/keys/")
    shown = page.locator("td").evaluate_all("all => all.map((cell) => getComputedStyle(cell, '::before').content)")
    assert shown == ['"Scopes"', '"Requests a minute"', '"Issued"', "none"]


def test_the_api_reference_is_served_locally(install, open_page):
    page, addresses = open_page(), []
    page.on("request", lambda request: addresses.append(request.url))
    page.goto("/api/docs/")
    expect(page.get_by_text("Send or edit one comment, or a list")).to_be_visible()
    assert all(address.startswith(install.url) for address in addresses)
