import csv
import re

from playwright.async_api import expect

from tests.browser.actions import PHONE, button, download, drop, expect_in_sight, expect_no_overflow, upload

SCHEDULE = """title;artist;release date;label
<b>Début</b>;Zither Unknowns;03/04/2027;Own
Paper Moons;Dua Lipa;04/03/2027;Big
"""
EXPORTIFY = """Track URI,Track Name,Artist Name(s),Duration (ms),Danceability,Energy,Speechiness,Liveness,Valence
spotify:track:1,Plain,The Fixtures,198000,0.8,0.6,0.04,0.07,0.7
spotify:track:2,Encore,The Fixtures,372000,0.35,0.93,0.12,0.98,0.3
spotify:track:3,Opener - Live,The Fixtures,198000,0.8,0.6,0.04,0.07,0.7
"""


async def test_a_schedule_gets_ranks_with_intervals_and_reasons(page):
    rows = page.locator(".ranks tbody tr")
    await page.goto("/#tables")
    await page.get_by_label("Drop a release schedule").set_input_files(upload("spring.csv", SCHEDULE.encode("cp1252")))
    await page.get_by_role("button", name=re.compile("^Western European <b>Début")).click()
    await page.get_by_role("button", name="The day").click()
    ranked = re.compile(r"Paper MoonsDua Lipa\d\.\d\d\.\d to \d+\.\d(In its favour|Against it): .*history of Dua Lipa")
    await expect(rows).to_have_text([ranked, re.compile("^<b>Début</b>.*none of the charts")])

    await page.get_by_label("Chart", exact=True).select_option("hot100")
    await expect(rows.filter(has_text="Début")).to_contain_text("The Hot 100, as a newcomer")
    name, content = await download(page, button(page, "Save as CSV"))
    assert name == "spring-ranks.csv" and content.startswith(b"\xef\xbb\xbf")
    saved = csv.DictReader(content.decode("utf-8-sig").splitlines())
    assert [(row["chart"], row["label"]) for row in saved] == [("hot100", "Own"), ("hot100", "Big")]


async def test_a_dropped_playlist_shows_its_unmarked_live_tracks_on_a_phone(page):
    rows = page.locator(".outliers tbody tr")
    await page.set_viewport_size(PHONE)
    await page.goto("/#tables")
    await drop(page, {"liked.csv": EXPORTIFY.encode()})
    await expect(rows).to_have_text([re.compile(r"^EncoreThe Fixtures\d+%Seems live, unmarked")])
    await page.get_by_text("Mismarked").click()
    await expect(rows).to_contain_text(["Opener - Live"])
    await expect_no_overflow(page)

    await drop(page, {"gemerkt.csv": EXPORTIFY.replace("Artist Name(s)", "Künstlername(n)").encode()})
    await expect(rows).to_contain_text(["EncoreThe Fixtures"])

    await drop(page, {"song.mp3": b"ID3\0\0\xff\xfb\x90"})
    await expect_in_sight(page, "song.mp3 is not a table")
    await expect(rows).to_have_count(1)
    await button(page, "Try an example").click()
    await expect(page.locator(".ranks tbody tr")).to_have_count(5)
    await expect_no_overflow(page)
