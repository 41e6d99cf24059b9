import pytest

from tonearm_liveness.titles import says_live

LIVE_TITLES = [
    "Hey Joe - Live",
    "Hey Joe (Live)",
    "Hey Joe [Live]",
    "Hey Joe(LIVE)",
    "Hey Joe (Live at Woodstock)",
    "Hey Joe – Live in Paris",
    "Hey Joe - Live in the U.S.A.",
    "Hey Joe / Live",
    "Hey Joe - 2009 Remaster; Live",
    "Hey Joe - Live, 1969",
    "Hey Joe - Live @ Graspop",
    "Hey Joe (Acoustic Live)",
    "Hey Joe - Audiotree Live Version",
    "Hey Joe - Recorded Live at the Forum",
    "Hey Joe Live at Wembley 1986",
    "Disorder - The Factory, Manchester Live 11 April 1980",
    "Evidências - Ao Vivo",
    "Evidências ao vivo em Goiânia",
    "Persiana Americana (En Vivo)",
    "Mediterráneo - En Directo",
    "Ne me quitte pas (En public)",
    "Albachiara (Dal Vivo)",
    "Layla - Unplugged",
    "About a Girl (MTV Unplugged)",
    "紅蓮華（ライブ）",
    "Live and Let Die - Live",
    "Live Forever (Live at Knebworth)",
    "Alive (Live)",
]
STUDIO_TITLES = [
    "Alive",
    "Stayin' Alive - Remastered",
    "Live",
    "Live Forever",
    "Live Forever - Remastered",
    "Oasis - Live Forever",
    "Real Live Girl",
    "Nothing Was Delivered",
    "Main Title - Live and Let Die",
    "Medley: Live and Let Die",
    "Don't Care / Live Fast, Die Young",
    "Live, Laugh, Love",
    "Brace for Impact (Live a Little)",
    "Runnin' (Dying to Live)",
    "Immortal (We Live Forever)",
    "Theme (You Only Live Twice)",
    "Intro - Long Live the King",
    "She Said What? (feat. J-Live)",
    "Home - Liverpool Mix",
    "Live at the Barbeque - 2017 Remastered Version",
    "Symphony in C Major: I - Allegro vivo",
    "Piano Concerto No. 2",
    "Vivo Sonhando",
]


@pytest.mark.parametrize("title", LIVE_TITLES)
def test_a_version_label_says_live(title):
    assert says_live(title) is True


@pytest.mark.parametrize("title", STUDIO_TITLES)
def test_the_word_in_a_songs_name_does_not(title):
    assert says_live(title) is False


@pytest.mark.parametrize(
    "album",
    ["Live at Leeds", "Live", "Live in Japan", "MTV Unplugged in New York", "Paris Live 1969", "Gary Clark Jr. Live"],
)
def test_a_concert_album_makes_its_tracks_live(album):
    assert says_live("Substitute", album) is True
    assert says_live(None, album) is True


@pytest.mark.parametrize(
    "album", ["Live Through This", "Live and Let Die", "How to Live", "At Night We Live", "LONG.LIVE.A$AP", "Alive"]
)
def test_the_word_in_an_albums_name_does_not(album):
    assert says_live("Violet", album) is False


def test_no_title_is_no_answer():
    assert says_live(None) is None
    assert says_live(None, "Nevermind") is None
