import pytest

from tonearm import Client


@pytest.fixture
def answering(monkeypatch):
    """The real answer, with some of its tempo and key fields changed."""
    analyze = Client.analyze

    def change(**fields):
        def changed(*arguments, **options):
            analysis = analyze(*arguments, **options)
            analysis.segments = analysis.segments.model_copy(update=fields)
            return analysis

        monkeypatch.setattr(Client, "analyze", changed)

    return change


def test_only_what_is_likelier_right_than_not_is_written(tonearm, music, answering):
    answering(tempo_confidence=0.04, key="C# minor", key_confidence=0.6)
    options = ("analyze", song := music / "ode.mp3", "--write-tags", "--tags", "bpm,key")
    assert tonearm(*options, "--dry-run").out == (
        f"{song}: would write key C#m (60% sure); too unsure of bpm 120 (4% sure)\n"
    )
    assert tonearm(*options, "--key-notation", "camelot").out == f"{song}: wrote key 12A\n"


def test_what_is_not_music_gets_no_tags(tonearm, music, answering):
    answering(reason="not_music")
    before = (song := music / "ode.mp3").read_bytes()
    assert "Tagged 0 files" in tonearm("analyze", song, "--write-tags").err
    assert song.read_bytes() == before
