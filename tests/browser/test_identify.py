import re

import numpy as np
from playwright.async_api import expect

from tests.browser.actions import PHONE, button, download, drop, expect_in_sight, expect_no_overflow, upload
from tests.browser.conftest import RATE
from tonearm_shared.audio.decode import load_samples
from tonearm_shared.samples import SAMPLES

# Keeps the microphone's stream where a test can see it, and holds it back until `window.allowed` resolves.
WATCH_MICROPHONE = """
const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
navigator.mediaDevices.getUserMedia = async (wanted) => {
    await window.allowed;
    return (window.stream = await open(wanted));
};
"""
ALLOW = """async () => {
    window.allow();
    do await new Promise((resolve) => setTimeout(resolve, 50));
    while (!window.stream);
    console.log("active", window.stream.active);
}"""


async def test_listening_names_the_song_and_its_film_and_then_lets_go_of_the_microphone(page, server, enrolled):
    await page.context.grant_permissions(["microphone"])
    await page.add_init_script(WATCH_MICROPHONE)
    await page.goto("/#listen")
    await page.get_by_role("button", name="Listen").click()
    await expect(page.get_by_role("heading", name="Zither Tune")).to_be_visible()
    film = page.locator("#matches li")
    await expect(film).to_contain_text("Zither Story1949 · A. Director")
    await expect(film.locator("img")).to_have_js_property("naturalWidth", 200)
    assert await page.evaluate("window.stream.active") is False

    (song,) = server.client.get("/v1/songs", params={"q": "zither tune"}).json()["items"]
    await page.get_by_role("link", name="Catalog").click()
    server.client.delete(f"/v1/songs/{song['id']}").raise_for_status()
    await page.get_by_role("link", name="Listen").first.click()
    await expect(page.locator("#listen-status")).to_have_text("That song is no longer in the catalog.")
    await expect(page.locator("#matches")).to_be_empty()


async def test_leaving_while_the_microphone_opens_lets_go_of_it(page):
    await page.context.grant_permissions(["microphone"])
    await page.add_init_script(WATCH_MICROPHONE)
    await page.goto("/#listen")
    await page.evaluate("void (window.allowed = new Promise((resolve) => (window.allow = resolve)))")
    await button(page, "Listen").click()
    await page.get_by_role("link", name="Scan").click()
    await expect(page.locator("#scan-title")).to_be_focused()
    async with page.expect_console_message(lambda line: line.text.startswith("active")) as logged:
        await page.evaluate(ALLOW)
    assert (await logged.value).text == "active false"


async def test_a_refused_microphone_says_what_to_do(page):
    await page.context.grant_permissions([])
    await page.goto("/#listen")
    await page.get_by_role("button", name="Listen").click()
    await expect(page.locator("#listen-status")).to_contain_text("Allow it in this site's settings")


async def test_an_unknown_clip_is_no_match(page, enrolled, melody, write_wav):
    await page.set_viewport_size(PHONE)
    await page.goto("/#listen")
    noise = np.random.default_rng(1).normal(0, 0.1, len(melody))
    await page.get_by_label("recorded clip").set_input_files(write_wav("noise.wav", noise))
    await expect_in_sight(page, "No enrolled song matches that.")
    await drop(page, {"a.mp3": b"one", "b.mp3": b"two"})
    await expect_in_sight(page, "This takes one file at a time, and that was 2.")


async def test_a_scan_outlasts_a_reload_a_bad_file_and_its_tab(page, enrolled, melody, write_wav):
    film = np.random.default_rng(2).normal(0, 0.002, 120 * RATE)
    film[45 * RATE : 65 * RATE] += melody
    film[80 * RATE : 100 * RATE] += load_samples(SAMPLES["blue-danube"].path, RATE)[20 * RATE : 0 : -1]
    await page.goto("/#scan")
    async with page.expect_request("**/v1/jobs/*"):
        await page.get_by_label("Drop a long recording").set_input_files(write_wav("zither film.wav", film))
    await page.reload()
    rows = [re.compile(r"0:4[3-7]–1:0[3-7]Zither TuneThe FixturesZither Story"), re.compile(r"1:.*Unidentified music")]
    await expect(page.locator(".cues tbody tr")).to_have_text(rows)
    await expect(page.locator(".ticks small")).to_have_text(["0:00", "0:30", "1:00", "1:30", "2:00"])
    whole, cue = [await page.locator(part).first.bounding_box() for part in (".timeline", ".timeline i")]
    assert abs((cue["x"] - whole["x"]) / whole["width"] - 45 / 120) < 0.02

    await page.get_by_label("Drop a long recording").set_input_files(upload("notes.txt", b"just words"))
    await expect(page.locator("#scan-status.failed")).to_be_visible()
    await expect(page.locator(".cues tbody tr")).to_have_text(rows)

    tab = await page.context.new_page()
    await tab.set_viewport_size(PHONE)
    await tab.goto("/#scan")
    await button(tab, "Open zither film.wav").click()
    await expect(tab.locator(".cues").get_by_text("Zither Story")).to_be_visible()
    await expect_no_overflow(tab)
    await button(tab, "Save the cue sheet").click()
    await tab.get_by_label("Start timecode").fill("01:00:00:00")
    name, content = await download(tab, tab.get_by_role("button", name="CSV"))
    assert name == "zither film.csv" and re.search(r"Zither Tune,.*,01:00:4[3-7]:\d\d,", content.decode())
    tab.on("dialog", lambda question: question.accept())
    await button(tab, "Delete zither film.wav").click()
    await expect(tab.locator("#cues")).to_be_empty()
    await expect(button(tab, "Open zither film.wav")).to_have_count(0)


async def test_cancelling_a_scan_removes_its_job(page, server, melody, write_wav):
    await page.goto("/#scan")
    await page.route(
        "**/v1/jobs/*", lambda route: route.abort() if route.request.method == "GET" else route.continue_()
    )
    async with page.expect_request("**/v1/jobs/*") as polled:  # and never answered, so the page cannot see the end
        await page.get_by_label("Drop a long recording").set_input_files(write_wav("film.wav", melody))
    job = (await polled.value).url
    assert server.client.get(job).status_code == 200
    await page.get_by_role("button", name="Cancel the scan").click()
    await expect(page.locator("#scan-status")).to_have_text("The scan is cancelled.")
    assert server.client.get(job).status_code == 404
