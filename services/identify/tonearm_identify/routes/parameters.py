"""What several routes take."""

from typing import Annotated

from fastapi import Depends, Path, Query

from tonearm_identify.catalog.search import CURSOR, Search
from tonearm_identify.catalog.store import Catalog
from tonearm_identify.engine import IdentifyEngine
from tonearm_identify.matching.spectrum import RATE
from tonearm_shared.audio.recording import Recording
from tonearm_shared.contract.catalog import MAX_ID
from tonearm_shared.http.pages import PAGE_ITEMS, Limit
from tonearm_shared.service import current_engine
from tonearm_shared.tables.cells import clean_text
from tonearm_shared.uploads import recording_at

MAX_QUERY_CHARACTERS = 200

Id = Annotated[int, Path(ge=0, le=MAX_ID, examples=[1])]
Engine = Annotated[IdentifyEngine, Depends(current_engine)]
Audio = Annotated[Recording, Depends(recording_at(RATE))]


async def current_catalog(engine: Engine) -> Catalog:
    return engine.catalog


async def current_search(
    q: Annotated[
        str, Query(max_length=MAX_QUERY_CHARACTERS, description="Words or their beginnings, in any order.")
    ] = "",
    cursor: Annotated[str | None, Query(pattern=CURSOR, description="As given in `next`.")] = None,
    limit: Limit = PAGE_ITEMS,
) -> Search:
    return Search(clean_text(q), cursor, limit)


OpenCatalog = Annotated[Catalog, Depends(current_catalog)]
Searching = Annotated[Search, Depends(current_search)]
