"""What several browser tests do."""

from playwright.sync_api import expect


def current_text(page):
    return page.locator(".card.current .text")


def press_and_save(page, key):
    with page.expect_response(lambda response: response.request.method == "POST" and "/next/" not in response.url):
        page.keyboard.press(key)


def import_file(page, address, path):
    page.goto(address)
    page.get_by_label("File", exact=True).set_input_files(path)
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Done")


def figure(page, name):
    return page.locator(".figures div", has_text=name).locator("dd")
