import pytest

from tonearm_shared.contract.liveness import LivenessResult


@pytest.mark.parametrize(
    ("live", "probability", "title_live", "expected"),
    [
        (True, 0.9, False, True),
        (True, 0.9, None, True),
        (False, 0.01, True, True),
        (None, None, True, True),
        (False, 0.01, None, False),
        (None, 0.2, False, False),
        (None, 0.2, None, None),
        (None, None, False, None),
    ],
)
def test_sound_and_title_make_one_flag_even_in_an_answer_stored_without_it(live, probability, title_live, expected):
    stored = {"live": live, "probability": probability, "title_live": title_live, "outlier": None, "crowd": []}
    answer = LivenessResult.model_validate(stored | {"reason": None, "model": {"name": "m", "version": "1"}})
    assert answer.model_dump()["likely_live"] is expected
