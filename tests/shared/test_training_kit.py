"""What every service's training shares."""

import numpy as np
import pytest

from tonearm_shared.problems import InvalidInput
from tonearm_shared.training.cache import extract_all
from tonearm_shared.training.corpus import read_corpus
from tonearm_shared.training.files import audio_files
from tonearm_shared.training.folds import grouped_folds
from tonearm_shared.training.metrics import table


def test_audio_is_found_at_any_depth_without_hidden_files_covers_or_loops(tmp_path):
    (tmp_path / "album").mkdir()
    for name in ("b.MP3", "album/a.flac", "album/cover.jpg", "album/._a.flac"):
        (tmp_path / name).touch()
    (tmp_path / "album/up").symlink_to(tmp_path)
    assert audio_files(tmp_path) == [tmp_path / "album/a.flac", tmp_path / "b.MP3"]


def test_a_table_gains_split_and_group_and_loses_excluded_rows(tmp_path):
    (tmp_path / "files.csv").write_text("file,collection,group,split\na,x,1,train\nb,x,2,excluded\nc,x,3,test\n")
    (tmp_path / "labels.csv").write_text("file,label\na,jazz\nb,pop\nc,folk\n")
    assert list(read_corpus(tmp_path, "labels.csv").label) == ["jazz", "folk"]
    (row,) = read_corpus(tmp_path, "labels.csv", "train").itertuples()
    assert (row.group, row.path) == ("1", tmp_path / "a")
    with pytest.raises(InvalidInput, match=r"no moods\.csv"):
        read_corpus(tmp_path, "moods.csv")


def test_a_file_is_extracted_again_only_when_its_content_changes(tmp_path):
    calls, song = [], tmp_path / "song"

    def extract(path):
        calls.append(path.read_text())
        return {"size": np.array(len(calls[-1]))}

    for text in ("one", "one", "three"):
        song.write_text(text)
        found, missing = extract_all([song, tmp_path / "gone"], extract, "size", tmp_path / "cache")
        assert (found["size"], missing) == (len(text), None)
    assert calls == ["one", "three"]


@pytest.mark.parametrize("labels", [None, np.arange(30) % 2])
def test_folds_score_every_row_once_and_never_split_a_group(labels):
    groups = np.arange(30) // 3
    folds = grouped_folds(groups, labels)
    assert sorted(np.concatenate([held for _, held in folds])) == list(range(30))
    assert not any(set(groups[fit]) & set(groups[held]) for fit, held in folds)


def test_metrics_print_as_aligned_markdown():
    metrics = {"pop": {"clips": np.int64(12), "F": np.float32(0.5)}, "jazz": {"clips": 3, "F": np.nan}}
    assert table("style", metrics).splitlines() == [
        "| style | clips | F     |",
        "| ----- | ----- | ----- |",
        "| pop   | 12    | 0.500 |",
        "| jazz  | 3     |       |",
    ]
