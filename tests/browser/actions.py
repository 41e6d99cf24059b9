"""What the browser tests do again and again."""

from playwright.async_api import expect

PHONE = {"width": 360, "height": 640}
LOW_WINDOW = {"width": 1366, "height": 650}
DROP = """files => {
    const dataTransfer = new DataTransfer();
    for (const [name, bytes] of files) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""
# Whether a click on an element's middle would reach it, so that it is neither below the fold nor behind the tabs.
IS_IN_SIGHT = """element => {
    const {x, y, width, height} = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
}"""


def upload(name, content):
    return {"name": name, "mimeType": "application/vnd.ms-excel", "buffer": content}


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def card(page, name):
    return page.get_by_role("region", name=name, exact=True)


async def drop(page, files):
    await page.evaluate(DROP, [[name, list(content)] for name, content in files.items()])


async def drop_folder(page, folder):
    """As from a file manager, which a script in the page cannot imitate."""
    session = await page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(folder)], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        await session.send("Input.dispatchDragEvent", {"type": step, "x": 200, "y": 200, "data": data})


async def download(page, control):
    """The name and the bytes of the file that a click on this control saves."""
    async with page.expect_download() as started:
        await control.click()
    saved = await started.value
    return saved.suggested_filename, (await saved.path()).read_bytes()


async def expect_in_sight(page, text):
    words = page.get_by_role("status").filter(has_text=text)
    await expect(words).to_be_visible()
    assert await words.evaluate(IS_IN_SIGHT)


async def expect_no_overflow(page):
    assert await page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
