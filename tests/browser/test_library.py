import re
import shutil

import pytest
from playwright.async_api import expect

from tests.browser.actions import PHONE, button, card, download, drop_folder, expect_no_overflow
from tests.browser.conftest import chords
from tonearm_shared.samples import SAMPLES


@pytest.fixture(autouse=True)
def empty_library(server):
    def empty():
        for track in server.client.get("/v1/tracks?limit=1000").json()["items"]:
            server.client.delete(f"/v1/tracks/{track['id']}").raise_for_status()

    empty()
    yield
    empty()


async def test_a_folder_is_filtered_compared_and_saved_as_a_playlist(page, tmp_path):
    (album := tmp_path / "Music" / "Album").mkdir(parents=True)
    for sample in SAMPLES.values():
        shutil.copy(sample.path, album)
    shutil.copy(SAMPLES["canon"].path, album.parent / "copy.mp3")
    (album / "cover.jpg").write_bytes(b"a picture")
    titles = page.locator("#tracks summary strong")
    await page.goto("/#library")
    await page.get_by_label("Their folder").fill('"/Users/me/Music"')
    await drop_folder(page, album.parent)
    await expect(page.locator("#library-status")).to_contain_text("Added 5 files.Passed over 1 other file.")

    await page.get_by_label("Sort", exact=True).select_option("Slowest first")
    await page.get_by_label("BPM from").fill("115")
    await page.get_by_label("BPM to").fill("140")
    await expect(titles).to_have_text(["Ode to Joy", "In the Hall of the Mountain King"])
    await button(page, "Save a playlist").click()
    name, content = await download(page, page.get_by_role("button", name="M3U8"))
    paths = [line for line in content.decode().splitlines() if not line.startswith("#")]
    assert name == "Tonearm.m3u8"
    assert paths == ["/Users/me/Music/Album/ode-to-joy.mp3", "/Users/me/Music/Album/mountain-king.mp3"]

    await button(page, "Clear the filters").click()
    await expect(titles).to_have_count(4)
    await titles.filter(has_text="Mountain King").click()
    await button(page, "Analysis").click()
    await expect(card(page, "Key")).to_contain_text("B minor")
    await page.keyboard.press("Escape")
    await button(page, "Similar tracks").click()
    await expect(page.locator("#tracks summary")).to_have_text([re.compile(r"\d\.\d\d alike")] * 3)
    await expect(page.locator("#seed h2")).to_have_text("Sounds like In the Hall of the Mountain King")
    await titles.filter(has_text="Canon").click()
    await button(page, "What mixes").click()  # D major at 72 goes with B minor at twice that, less 4%
    await expect(titles).to_have_text(["In the Hall of the Mountain King"])

    await page.set_viewport_size(PHONE)
    await expect_no_overflow(page)
    await page.get_by_text("Duplicates").click()
    await expect(page.locator(".copies li")).to_contain_text(["Best copy", "Identical"])


async def test_several_files_on_analyse_go_to_the_library_and_namesakes_both_stay(page, write_wav):
    await page.goto("/")
    await page.get_by_label("Drop a file").set_input_files([write_wav("Track 01.wav", chords(seed)) for seed in (1, 2)])
    await expect(page.locator("#library-status")).to_contain_text(
        re.compile("Added 2 files.*Another track has the path")
    )
    titles = page.locator("#tracks summary strong")
    await expect(titles).to_have_text(["Track 01"] * 2)

    page.on("dialog", lambda question: question.accept())
    await titles.first.click()
    await button(page, "Edit").click()
    await page.get_by_role("dialog").get_by_label("Title").fill("<i>Chords</i>")
    await page.keyboard.press("Enter")
    await expect(titles).to_have_text(["<i>Chords</i>", "Track 01"])
    await button(page, "Remove").click()
    await expect(titles).to_have_text(["Track 01"])
