import re
import shutil
import struct
from xml.etree import ElementTree

import mediafile
import numpy as np
from playwright.async_api import expect

from tests.browser.conftest import RATE
from tonearm_shared.samples import SAMPLES

MARKUP = '<img src=x onerror="alert(1)"> & <b>bold</b>'
# The number of different solid colours in the waveform's picture.
COLOURS = """canvas => new Set(new Uint32Array(
    canvas.getContext("2d").getImageData(0, canvas.height / 2, canvas.width, 1).data.buffer
).filter(pixel => pixel >>> 24 === 255)).size"""
DROP = """text => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], "notes.mp3"));
    document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""


def card(page, name):
    return page.get_by_role("region", name=name, exact=True)


async def test_a_sample_shows_its_sections_bars_and_readings(page):
    await page.goto("/")
    await page.get_by_role("button", name="Ode to Joy").click()
    await expect(card(page, "Tempo")).to_contain_text(re.compile(r"120\.0 BPM.?\d+% sure"))
    await expect(card(page, "Key")).to_contain_text(re.compile(r"D major.?\d+% sure.*10B, mixes with 9B, 11B, 10A"))
    await expect(card(page, "Genre").get_by_role("listitem")).to_have_text([re.compile(r"\d%$")] * 3)
    await expect(card(page, "Liveness")).to_contain_text("% chance that it is live")
    await expect(card(page, "Chart rank")).to_contain_text("on none of the charts")
    assert await page.locator("#waveform canvas").first.evaluate(COLOURS) >= 2
    bars = [float(time) for time in re.findall(r"M(\S+)", await page.locator("[part=bar-lines]").get_attribute("d"))]
    assert abs(np.median(np.diff(bars)) - 2) < 0.02

    await page.get_by_role("button", name=re.compile(r"Play section .+, 0:3[12] to")).click()
    await expect(page.locator("#clock")).to_contain_text(re.compile(r"^0:3[3-9]"))
    await page.get_by_role("button", name="Pause").click()
    await expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()


async def test_a_dj_exports_to_rekordbox_by_keyboard_on_a_phone(page):
    await page.set_viewport_size({"width": 360, "height": 740})
    await page.goto("/")
    await page.get_by_role("button", name="Mountain King").press("Enter")
    await expect(page.locator("#track-title")).to_be_focused()
    assert await page.evaluate("document.documentElement.scrollWidth") <= 360
    for key in ("Tab", "Enter", "Tab", "Enter"):
        await page.keyboard.press(key)
    await expect(page.get_by_label("folder")).to_be_focused()
    await page.keyboard.type("C:\\My Music\\")
    async with page.expect_download() as started:
        await page.keyboard.press("Enter")
    download = await started.value
    track = ElementTree.parse(await download.path()).find("COLLECTION/TRACK")
    assert download.suggested_filename == "mountain-king.xml"
    assert track.get("Location") == "file://localhost/C:/My%20Music/mountain-king.mp3"
    assert round(float(track.get("AverageBpm"))) == SAMPLES["mountain-king"].tempo


async def test_tags_stay_text_and_a_charting_artist_gets_a_rank(page, tmp_path):
    tags = mediafile.MediaFile(shutil.copy(SAMPLES["canon"].path, tmp_path))
    tags.update({"title": MARKUP, "artist": "Dua Lipa"})
    tags.save()
    await page.goto("/")
    await page.get_by_label("Drop a file").set_input_files(tags.path)
    await expect(page.locator("#track-title")).to_have_text(MARKUP)
    await expect(card(page, "Chart rank")).to_contain_text(re.compile(r"80% likely from \d\.\d to \d+\.\d"))


async def test_silence_gets_reasons_and_no_figures(page, write_wav):
    await page.goto("/")
    await page.get_by_label("Drop a file").set_input_files(write_wav("silence.wav", np.zeros(160_000)))
    for name in ("Tempo", "Key", "Loudness", "Genre", "Liveness"):
        await expect(card(page, name)).to_have_text(f"{name}UnknownThe recording is silent.")


async def test_a_file_that_the_browser_cannot_play_still_gets_its_sections(page, melody):
    pcm = (melody * 32767).astype(">i2").tobytes()
    sun_audio = struct.pack(">4s5I", b".snd", 24, len(pcm), 3, RATE, 1) + pcm
    await page.goto("/")
    await page.get_by_label("Drop a file").set_input_files(
        {"name": "a.au", "mimeType": "audio/basic", "buffer": sun_audio}
    )
    await expect(page.locator("#deck-note")).to_contain_text("cannot play")
    await expect(page.get_by_role("button", name="Play section A").first).to_be_visible()


async def test_a_file_too_long_for_a_direct_request_is_analysed_as_a_job(page, start_server):
    await page.goto(start_server(max_seconds=10).url)
    async with page.expect_request(lambda request: request.method == "DELETE" and "/v1/jobs/" in request.url):
        await page.get_by_role("button", name="Canon in D").click()
    await expect(card(page, "Key")).to_contain_text("D major")


async def test_a_dropped_file_that_is_not_audio_says_so(page, server):
    refusal = server.client.post("/v1/analyze", files={"audio": b"just words"}).json()
    await page.goto("/")
    await page.evaluate(DROP, "just words")
    await expect(page.locator("#analyse-status")).to_have_text(refusal["detail"])


async def test_the_theme_follows_the_system(page):
    await page.goto("/")
    for scheme, paper in (("dark", "rgb(16, 14, 20)"), ("light", "rgb(247, 243, 236)")):
        await page.emulate_media(color_scheme=scheme)
        await expect(page.locator("body")).to_have_css("background-color", paper)


async def test_the_policy_stops_a_script_that_is_written_into_the_page(browser, server):
    async with await browser.new_context() as context:
        page = await context.new_page()
        await page.goto(server.url)
        async with page.expect_console_message(lambda line: "Content Security Policy" in line.text):
            await page.evaluate("document.body.innerHTML = `<img src=/static/icon.svg onload='window.ran = true'>`")
        assert await page.evaluate("window.ran") is None


async def test_swagger_ui_uploads_a_file(page):
    await page.goto("/docs")
    operation = page.locator(".opblock", has=page.locator("[data-path='/v1/segments']"))
    await operation.locator(".opblock-summary-control").click()
    await operation.locator("input[type=file]").set_input_files(SAMPLES["ode-to-joy"].path)
    await operation.get_by_role("button", name="Execute").click()
    await expect(operation.locator(".live-responses-table")).to_contain_text('"key": "D major"')
