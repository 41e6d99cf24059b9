import re

from playwright.async_api import expect

from tests.browser.actions import PHONE, button, download, expect_in_sight, upload
from tests.browser.conftest import chords

MARKUP = "Zither <img src=x onerror=alert(1)>"
WARNS_ON_LEAVING = "!dispatchEvent(new Event('beforeunload', {cancelable: true}))"


def table(*rows, encoding="utf-8"):
    return upload("films.csv", "\n".join(["song,artist,film,year", *rows]).encode(encoding))


async def test_an_import_is_found_by_its_film_and_a_deletion_keeps_the_place(page, tidy):
    await page.goto("/#catalog")
    rows = (f"Zither {n},X,{MARKUP},1949" for n in range(10, 35))
    await page.get_by_label("Import a CSV").set_input_files(table(*rows))
    await expect(page.locator("#import-status")).to_have_text("Added 25 songs, 1 film and 25 links.")
    await page.get_by_role("searchbox").fill("zíther onerror")
    songs = page.locator("#entries summary", has_text=MARKUP)
    await expect(songs).to_have_count(20)
    await button(page, "Show more").click()
    await expect(songs).to_have_count(25)

    page.on("dialog", lambda question: question.accept())
    following = await songs.nth(23).locator("strong").inner_text()
    await songs.nth(22).click()
    await button(page, "Delete song").click()
    await expect(songs).to_have_count(24)
    await expect(songs.filter(has_text=following)).to_be_focused()
    await page.get_by_role("radio", name="Songs").press("ArrowLeft")
    await expect(page.locator("#entries summary strong")).to_have_text([MARKUP])


async def test_a_table_gets_row_numbers_a_choice_of_encoding_and_a_mark_for_excel(page, tidy):
    await page.set_viewport_size(PHONE)
    await page.goto("/#catalog")
    await page.get_by_label("Import a CSV").set_input_files(table("Zither,X,Zither,1949", *["Zither,X,Y,soon"] * 15))
    await expect_in_sight(page, "Nothing was imported, as the table has 15 faults.")
    await expect(page.locator("#import-status li")).to_have_text(
        [re.compile(f"^Row {n}: .*soon") for n in range(3, 18)]
    )

    await page.get_by_label("Import a CSV").set_input_files(table("Zither Кукушка,Кино,Zither,", encoding="cp1251"))
    await page.get_by_role("button", name="Cyrillic Zither Кукушка").click()
    await expect(page.locator("#import-status")).to_contain_text("Added 1 song")
    _, content = await download(page, button(page, "Export all"))
    assert content.startswith(b"\xef\xbb\xbfsong,") and "Zither Кукушка,Кино".encode() in content


async def test_one_report_covers_files_that_are_chosen_meanwhile(page, tidy, write_wav):
    held = []
    await page.route("**/v1/songs", lambda route: held.append(route), times=1)
    await page.goto("/#catalog")
    chooser = page.get_by_label("Choose audio files")
    async with page.expect_request("**/v1/songs"):
        await chooser.set_input_files([upload("notes.mp3", b"words"), upload("more.mp3", b"words")])
    await chooser.set_input_files(write_wav("Zither Untagged.wav", chords(11)))
    assert await page.evaluate(WARNS_ON_LEAVING)
    await held[0].abort()
    await expect(page.locator("#enrol-status")).to_contain_text("Enrolled 0 of 3 files.The server cannot be reached")
    await button(page, "Try the rest again").click()
    await expect(page.locator("#enrol-status")).to_contain_text("Enrolled 1 of 3 files.")
    await expect(page.locator("#enrol-status li")).to_contain_text(["notes.mp3: ", "more.mp3: ", "Zither Untagged"])
    assert not await page.evaluate(WARNS_ON_LEAVING)


async def test_a_song_is_edited_linked_merged_and_split(page, server, tidy, melody, write_wav):
    row = {"song": "Zither Waltz", "artist": "Somebody Else", "film": "Zither Story", "year": 1949}
    server.client.post("/v1/catalog/import", json={"tracks": [row]}).raise_for_status()
    server.upload("/v1/songs", write_wav("other.wav", chords(12)), title="Zither Polka").raise_for_status()
    page.on("dialog", lambda question: question.accept())
    sheet, songs = page.get_by_role("dialog"), page.locator("#entries summary")
    await page.goto("/#catalog")
    await page.get_by_label("Title", exact=True).fill("Zither Waltz")
    await page.get_by_label("Artist", exact=True).fill("The Fixtures")
    await page.get_by_label("Choose audio files").set_input_files(write_wav("melody.wav", melody))
    await expect(page.locator("#enrol-status")).to_contain_text("Enrolled 1 file.")

    await page.get_by_role("searchbox").fill("zither fixtures")
    await expect(songs).to_have_text(["Zither WaltzThe FixturesEnrolled"])
    await songs.click()
    await button(page, "Confirm Zither Story").click()
    await expect(songs).to_contain_text("The Fixtures · Zither Story")
    await expect(songs).to_be_focused()
    await button(page, "Unlink Zither Story").click()
    await expect(songs).not_to_contain_text("Zither Story")
    await button(page, "Link a film").click()
    await sheet.get_by_role("searchbox").fill("zither sto")
    await sheet.get_by_role("button", name="Zither Story 1949").click()
    await expect(songs).to_contain_text("Zither Story")

    await button(page, "Edit song").click()
    await sheet.get_by_label("Composer").fill(MARKUP)
    await page.keyboard.press("Enter")
    await expect(page.locator("#entries dd")).to_have_text([MARKUP])

    await button(page, "Merge").click()
    await sheet.get_by_role("searchbox").fill("zither polka")
    await sheet.get_by_role("button", name="Zither Polka").click()
    await button(page, "Split").click()
    await sheet.get_by_label("Recording 1, 0:20").check()
    await sheet.get_by_label("The new song's title").fill("Zither Galop")
    await button(sheet, "Move to a new song").click()
    await expect(songs.locator("strong")).to_have_text(["Zither Waltz", "Zither Galop"])
    found = server.client.get("/v1/songs", params={"q": "zither fixtures"}).json()["items"]
    assert [len(song["recordings"]) for song in found] == [1, 1]


async def test_a_film_is_added_edited_and_deleted(page, tidy):
    page.on("dialog", lambda question: question.accept())
    sheet, films = page.get_by_role("dialog"), page.locator("#entries summary .named")
    await page.goto("/#catalog")
    await button(page, "Add a film").click()
    await sheet.get_by_label("Title").fill("Zither Nights")
    await sheet.get_by_label("Year").fill("1950")
    await page.keyboard.press("Enter")
    await expect(films).to_have_text(["Zither Nights1950"])
    await films.click()
    await button(page, "Edit film").click()
    await sheet.get_by_label("Year").fill("")
    await sheet.get_by_label("Director").fill("A. Director")
    await page.keyboard.press("Enter")
    await expect(films).to_have_text(["Zither NightsA. Director"])
    await button(page, "Delete film").click()
    await expect(page.locator("#entries")).to_contain_text("Nothing in the catalog matches.")


async def test_a_new_server_asks_for_its_key_and_offers_the_samples(page, start_server):
    await page.goto(start_server(api_keys="right").url + "/#catalog")
    for key, advice in (("wrong", "Ask whoever runs it"), ("right", "That key is not known")):
        await expect(page.get_by_role("dialog")).to_contain_text(advice)
        await page.get_by_role("dialog").get_by_label("API key").fill(key)
        await page.keyboard.press("Enter")
    await expect(page.get_by_role("heading", name="No songs are enrolled yet")).to_be_visible()
    await page.get_by_role("button", name="Enrol the samples").click()
    await expect(page.locator("#catalog-summary")).to_contain_text("4 recordings enrolled")

    await page.get_by_role("link", name="Analyse").click()
    await page.get_by_role("button", name="Canon in D").click()
    await expect(page.get_by_role("region", name="Song and films")).to_contain_text("Ordinary People1980")
