import json
import re
import shutil
import struct
from xml.etree import ElementTree

import mediafile
import numpy as np
from playwright.async_api import expect

from tests.browser.actions import LOW_WINDOW, PHONE, button, card, download, drop, expect_in_sight, expect_no_overflow
from tests.browser.conftest import RATE
from tonearm_shared.exports import FORMATS
from tonearm_shared.samples import SAMPLES

MARKUP = '<img src=x onerror="alert(1)"> & <b>bold</b>'
# The number of different solid colours in the waveform's picture.
COLOURS = """canvas => new Set(new Uint32Array(
    canvas.getContext("2d").getImageData(0, canvas.height / 2, canvas.width, 1).data.buffer
).filter(pixel => pixel >>> 24 === 255)).size"""
# Keeps the last file that the page made to play, whose first ten seconds READ_BLOB gives at 8 kHz.
WATCH_BLOBS = """
const address = URL.createObjectURL;
URL.createObjectURL = (blob) => address((window.blob = blob));
"""
READ_BLOB = """async () => {
    const audio = await new OfflineAudioContext(1, 1, 8000).decodeAudioData(await window.blob.arrayBuffer());
    return [...audio.getChannelData(0).slice(0, 80000)];
}"""


async def test_a_sample_shows_its_sections_bars_and_readings(page):
    await page.goto("/")
    await page.get_by_role("button", name="Ode to Joy").click()
    await expect(card(page, "Tempo")).to_contain_text(re.compile(r"120\.0 BPM.?\d+% sure"))
    await expect(card(page, "Key")).to_contain_text(re.compile(r"D major.?\d+% sure.*10B, mixes with 9B, 11B, 10A"))
    await expect(card(page, "Genre").get_by_role("listitem")).to_have_text([re.compile(r"\d%$")] * 3)
    await expect(card(page, "Liveness")).to_contain_text(re.compile(r"audience.*% chance that it is live"))
    await expect(card(page, "Chart rank")).to_contain_text(re.compile(r"80% likely from.*Hot 100, as a newcomer"))
    await expect(card(page, "Beat grid")).to_contain_text(re.compile(r"One tempo(120\.0|119\.9)\d BPM"))
    await expect(card(page, "Mood").get_by_role("listitem")).to_have_count(4)
    await expect(card(page, "Features").get_by_role("listitem")).to_have_text([re.compile(r"[01]\.\d\d$")] * 6)
    assert await page.locator("#waveform canvas").first.evaluate(COLOURS) >= 2
    bars = [float(time) for time in re.findall(r"M(\S+)", await page.locator("[part=bar-lines]").get_attribute("d"))]
    assert abs(np.median(np.diff(bars)) - 2) < 0.02

    await page.get_by_role("button", name=re.compile(r"Play section .+, 0:3[12] to")).click()
    await expect(page.locator("#clock")).to_contain_text(re.compile(r"^0:3[3-9]"))
    await page.get_by_role("button", name="Pause").click()
    await expect(button(page, "Play")).to_be_visible()
    await expect(page.locator("#sections summary")).to_contain_text(re.compile(r"0:3[12]–.* BPM · D major \(10B\)"))

    async with page.expect_popup() as opened:
        await page.get_by_role("link", name="API docs").click()
    await (await opened.value).close()
    await page.get_by_role("link", name="Tonearm").click()
    await expect(page.locator("#track-title")).to_have_text("Ode to Joy")


async def test_the_click_track_falls_on_the_beats_of_the_grid(page):
    await page.add_init_script(WATCH_BLOBS)
    await page.goto("/")
    async with page.expect_response("**/v1/analyze") as answered:
        await page.get_by_role("button", name="Canon in D").click()
    first, *_ = (await (await answered.value).json())["segments"]["grid"]
    await expect(button(page, "Click track")).to_be_enabled()
    music = np.array(await page.evaluate(READ_BLOB))
    await button(page, "Click track").click()
    await expect(button(page, "Pause")).to_be_visible()
    clicks = np.abs(np.array(await page.evaluate(READ_BLOB)) - music / 2)
    loud = np.flatnonzero(clicks > 0.2) / 8000
    onsets = loud[np.diff(loud, prepend=-1) > 0.1]
    assert np.allclose(onsets, np.arange(first["start"], 10, 60 / first["bpm"]), atol=0.002)
    await button(page, "Click track").click()
    await expect(button(page, "Click track")).to_have_attribute("aria-pressed", "false")
    await expect(page.locator("#clock")).to_contain_text(re.compile(r"^0:(0[3-9]|[1-5]\d)"))
    await expect(button(page, "Pause")).to_be_visible()


async def test_every_section_letter_has_a_colour_of_its_own(page):
    await page.goto("/")
    colours = await page.evaluate("""async () => {
        const {colourOf} = await import("/static/js/common/palette.js");
        return Array.from({length: 40}, (_, index) => colourOf(index)).filter(colour => CSS.supports("color", colour));
    }""")
    assert len(set(colours)) == 40


async def test_a_dj_exports_to_rekordbox_by_keyboard_on_a_phone(page):
    await page.set_viewport_size(PHONE)
    await page.goto("/")
    await page.get_by_role("button", name="Mountain King").press("Enter")
    await expect(page.locator("#track-title")).to_be_focused()
    await expect_no_overflow(page)
    await page.keyboard.press("Tab")
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("button", name="Rekordbox")).to_be_focused()
    await page.keyboard.press("Enter")
    await expect(page.get_by_label("The file's folder")).to_be_focused()
    await page.keyboard.type("C:\\My Music\\")
    async with page.expect_download() as started:
        await page.keyboard.press("Enter")
    saved = await started.value
    track = ElementTree.parse(await saved.path()).find("COLLECTION/TRACK")
    assert saved.suggested_filename == "mountain-king.xml"
    assert track.get("Location") == "file://localhost/C:/My%20Music/mountain-king.mp3"
    assert round(float(track.get("AverageBpm"))) == SAMPLES["mountain-king"].tempo


async def test_a_pasted_path_is_understood_however_it_was_copied(page):
    await page.goto("/")
    await page.get_by_role("button", name="Canon in D").click()
    await button(page, "Export").click()
    for pasted, location in {
        "/Users/me/My Music ": "/Users/me/My Music/canon.mp3",
        "/Users/me/Vol.2/canon.mp3": "/Users/me/Vol.2/canon.mp3",
        "'/Users/me/Vol.2/another song.flac'": "/Users/me/Vol.2/canon.mp3",
        r"/Users/me/My\ Music/": "/Users/me/My Music/canon.mp3",
        r'"C:\My Music\canon.mp3"': r"C:\My Music\canon.mp3",
        "file:///D:/100%25%20Hits": "D:/100% Hits/canon.mp3",
    }.items():
        await page.get_by_label("The file's folder").fill(pasted)
        await expect(page.get_by_text("They will look for")).to_have_text(f"They will look for {location}")


async def test_a_renamed_file_still_exports_and_a_bad_drop_loses_nothing(page, server, tmp_path):
    await page.set_viewport_size(LOW_WINDOW)
    await page.goto("/")
    await page.get_by_label("Drop a file").set_input_files(shutil.copy(SAMPLES["canon"].path, tmp_path))
    await button(page, "Export").click()
    await expect(page.get_by_role("dialog")).to_be_visible()
    await page.mouse.wheel(0, 2000)
    await drop(page, {"notes.mp3": b"just words"})
    await expect_in_sight(page, server.client.post("/v1/analyze", files={"audio": b"just words"}).json()["detail"])

    await button(page, "Rank it as a newcomer").click()
    await expect(card(page, "Chart rank")).to_contain_text("If it enters the Hot 100, as a newcomer")

    (tmp_path / "canon.mp3").rename(tmp_path / "renamed.mp3")
    await button(page, "Export").click()
    await page.get_by_label("The file's folder").fill("/music/renamed.mp3")
    await expect(page.get_by_role("dialog")).to_contain_text(re.compile("moved or renamed.* /music/renamed.mp3"))
    name, content = await download(page, page.get_by_role("button", name="JAMS"))
    answers = json.loads(content)["sandbox"]
    assert name == "canon.jams" and answers["segments"]["loudness"] < 0 and answers["genre"]["probabilities"]


async def test_the_export_sheet_offers_every_format(page):
    await page.goto("/")
    await page.get_by_role("button", name="Canon in D").click()
    await button(page, "Export").click()
    features = page.get_by_role("button", name="Spotify audio features")
    await expect(features).to_be_visible()
    offered = await page.get_by_role("dialog").get_by_role("button").evaluate_all("all => all.map(b => b.value)")
    assert set(offered) - {""} == set(FORMATS)
    name, content = await download(page, features)
    assert (name, json.loads(content)["type"]) == ("canon.features.json", "audio_features")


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
    for name in ("Tempo", "Key", "Beat grid", "Loudness", "Genre", "Mood", "Features", "Liveness"):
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


async def test_a_file_too_long_for_a_direct_request_is_analysed_and_exported_as_a_job(page, start_server):
    await page.goto(start_server(max_seconds=10).url)
    await page.get_by_role("button", name="Canon in D").click()
    await expect(card(page, "Key")).to_contain_text("D major")
    await button(page, "Export").click()
    name, content = await download(page, page.get_by_role("button", name="Lab file"))
    assert name == "canon.lab" and content.startswith(b"0.0")
    async with page.expect_request(lambda request: request.method == "DELETE" and "/v1/jobs/" in request.url):
        await page.get_by_role("button", name="Mountain King").click()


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
