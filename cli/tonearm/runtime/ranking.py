"""`tonearm hits` with no server. Starting one would take most of the command's time."""

from itertools import chain
from pathlib import Path

from tonearm_hits.charts import Charts
from tonearm_shared.contract.hits import RankedTrack
from tonearm_shared.settings import Settings
from tonearm_shared.tables import DateOrder, read_table
from tonearm_shared.tables.answers import AnswerRows, answer_blocks
from tonearm_shared.tables.reading import is_json_file


def rank_file(
    path: Path, settings: Settings, *, encoding: str | None, model: str | None, date_order: DateOrder | None
) -> AnswerRows:
    """What `Client.answer_rows` gets from `/v1/hits/rank`."""
    ranker, data = Charts(settings.models / "hits").ranker(model), path.read_bytes()
    table = read_table(
        data,
        ranker.columns,
        settings.max_rows,
        is_json=is_json_file(data, path.suffix),
        charset=encoding,
        date_order=date_order,
        keep_others=True,
    )
    _, blocks = answer_blocks(RankedTrack.model_fields, ranker.rank(table.columns), table.others)
    return AnswerRows(ranker.ref, chain.from_iterable(blocks))
