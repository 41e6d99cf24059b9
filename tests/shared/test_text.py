import unicodedata

import pytest

from tonearm_shared.text import fold_accents, fold_case, split_words


@pytest.mark.parametrize(
    ("text", "with_marks", "without"),
    [
        ("Don't STOP", "dont stop", "dont stop"),
        ("MƯA Đêm", "mưa đêm", "mua dem"),
        ("Straße d\u2019Œil", "strasse dœil", "strasse doeil"),
        ("\uff21\uff22 İstanbul", "ab istanbul", "ab istanbul"),
    ],
)
def test_folds_are_the_same_for_composed_and_decomposed_text(text, with_marks, without):
    for form in ("NFC", "NFD"):
        assert fold_case(unicodedata.normalize(form, text)) == with_marks
        assert fold_accents(unicodedata.normalize(form, text)) == without


def test_marks_that_make_the_letter_are_kept():
    assert fold_accents("かき") != fold_accents("かぎ")
    assert split_words("दिल, से!") == ["दिल", "से"]
