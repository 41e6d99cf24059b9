import mutagen
import pytest

from tonearm import Client
from tonearm.commands.output.rows import flat_row
from tonearm.commands.output.summary import summary
from tonearm.library.batch import Outcome
from tonearm.library.tagging.values import tag_values
from tonearm_shared.contract.genre import FeaturesResult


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


def test_a_live_title_is_written_as_the_release_type(tonearm, music):
    tags = mutagen.File(song := music / "ode.mp3", easy=True)
    tags["title"] = "Ode to Joy (Live at the Proms)"
    tags.save()
    assert tonearm("analyze", song, "--write-tags", "--tags", "live").out == f"{song}: wrote releasetype live\n"
    assert mutagen.File(song, easy=True)["musicbrainz_albumtype"] == ["live"]


@pytest.mark.parametrize(("probability", "is_written"), [(0.4, False), (0.6, True)])
def test_live_by_sound_alone_is_written_only_if_likelier_than_not(client, clips, probability, is_written):
    analysis = client.analyze(clips["ode-to-joy"], include=["liveness"])
    analysis.liveness = analysis.liveness.model_copy(update={"live": True, "probability": probability})
    assert dict(tag_values(analysis, "standard"))["live"].is_sure is is_written


def test_features_reach_the_tags_the_columns_and_the_summary(client, clips):
    analysis = client.analyze(song := clips["ode-to-joy"], include=["genre"])
    analysis.genre = analysis.genre.model_copy(update={"subgenre": "house", "subgenres": {"house": 0.9}})
    moods = {"sad": 0.7, "relaxed": 0.3}
    analysis.features = FeaturesResult(energy=0.64, valence=0.2, moods=moods, mood="sad", model=analysis.genre.model)
    values = dict(tag_values(analysis, "standard"))
    assert (values["mood"], values["energy"]) == (("Sad", 0.7), ("7", None))
    row = flat_row(None, Outcome(song, analysis))
    assert [row[name] for name in ("subgenre", "energy", "mood", "relaxed")] == ["house", 0.64, "sad", 0.3]
    lines = {" ".join(line.split()) for line in summary(song, analysis)}
    assert lines >= {"Subgenre house (90% sure)", "Mood sad (70% sure)", "Features energy 0.64, valence 0.20"}
