import re

import numpy as np
from playwright.async_api import expect

from tests.browser.conftest import RATE

# Keeps the microphone's stream where a test can see it.
WATCH_MICROPHONE = """
const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
navigator.mediaDevices.getUserMedia = async (wanted) => (window.stream = await open(wanted));
"""


async def test_listening_names_the_song_and_its_film_and_then_lets_go_of_the_microphone(page, enrolled):
    await page.context.grant_permissions(["microphone"])
    await page.add_init_script(WATCH_MICROPHONE)
    await page.goto("/#listen")
    await page.get_by_role("button", name="Listen").click()
    await expect(page.get_by_role("heading", name="Zither Tune")).to_be_visible()
    film = page.locator("#matches li")
    await expect(film).to_contain_text("Zither Story1949 · A. Director")
    await expect(film.locator("img")).to_have_js_property("naturalWidth", 200)
    assert await page.evaluate("window.stream.active") is False


async def test_a_refused_microphone_says_what_to_do(page):
    await page.context.grant_permissions([])
    await page.goto("/#listen")
    await page.get_by_role("button", name="Listen").click()
    await expect(page.locator("#listen-status")).to_contain_text("Allow it in this site's settings")


async def test_an_unknown_clip_is_no_match(page, enrolled, melody, write_wav):
    await page.goto("/#listen")
    noise = np.random.default_rng(1).normal(0, 0.1, len(melody))
    await page.get_by_label("recorded clip").set_input_files(write_wav("noise.wav", noise))
    await expect(page.locator("#listen-status")).to_have_text("No enrolled song matches that.")


async def test_a_scan_survives_a_reload_and_ends_in_a_cue_sheet(page, enrolled, melody, write_wav):
    film = np.random.default_rng(2).normal(0, 0.01, 90 * RATE)
    film[45 * RATE : 65 * RATE] += melody
    await page.goto("/#scan")
    async with page.expect_request("**/v1/jobs/*"):
        await page.get_by_label("Drop a long recording").set_input_files(write_wav("film.wav", film))
    await page.reload()
    cue = re.compile(r"0:4[3-7]–1:0[3-7]Zither TuneThe FixturesZither Story")
    await expect(page.locator(".cues tbody tr")).to_have_text([cue])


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
