from playwright.async_api import expect

MARKUP = "Zither <img src=x onerror=alert(1)>"


def table(*rows):
    text = "\n".join(["song,artist,film,year", *rows])
    return {"name": "films.csv", "mimeType": "application/vnd.ms-excel", "buffer": text.encode()}


async def test_an_import_is_found_by_search_a_page_at_a_time(page, tidy):
    await page.goto("/#catalog")
    await page.get_by_label("Import a CSV").set_input_files(table(*(f"Zither {n},X,{MARKUP},1949" for n in range(25))))
    await expect(page.locator("#import-status")).to_have_text("Added 25 songs, 1 film and 25 links.")
    await page.get_by_role("searchbox").fill("zíther")
    await expect(page.locator("#entries summary", has_text=MARKUP)).to_have_count(20)
    await page.get_by_role("button", name="Show more").click()
    await expect(page.locator("#entries summary")).to_have_count(25)
    await page.get_by_role("radio", name="Songs").press("ArrowLeft")
    await expect(page.locator("#entries strong")).to_have_text([MARKUP])


async def test_a_bad_import_names_its_rows(page):
    await page.goto("/#catalog")
    await page.get_by_label("Import a CSV").set_input_files(table("Zither,X,Zither,1949", "Zither,X,Zither,soon"))
    await expect(page.locator("#import-status.failed")).to_contain_text("soon")


async def test_a_song_is_enrolled_given_a_possible_film_and_deleted(page, server, tidy, melody, write_wav):
    row = {"song": "Zither Waltz", "artist": "Somebody Else", "film": "Zither Story", "year": 1949}
    server.client.post("/v1/catalog/import", json={"tracks": [row]}).raise_for_status()
    await page.goto("/#catalog")
    await page.get_by_label("Title", exact=True).fill("Zither Waltz")
    await page.get_by_label("Artist", exact=True).fill("The Fixtures")
    await page.get_by_label("Choose audio files").set_input_files(write_wav("melody.wav", melody))
    await expect(page.locator("#enrol-status")).to_contain_text("Enrolled 1 file.")

    await page.get_by_role("searchbox").fill("zither fixtures")
    song = page.locator("#entries summary")
    await expect(song).to_have_text(["Zither WaltzThe FixturesEnrolled"])
    await song.click()
    await page.get_by_role("button", name="Confirm Zither Story").click()
    await expect(song).to_contain_text("The Fixtures · Zither Story")

    page.on("dialog", lambda question: question.accept())
    await song.click()
    await page.get_by_role("button", name="Delete song").click()
    await expect(page.locator("#search-status")).to_have_text("Nothing in the catalog matches.")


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
