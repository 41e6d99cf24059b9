import asyncio

import pytest

from tonearm_shared.runtime import Runtime
from tonearm_shared.settings import Settings


@pytest.mark.parametrize("threads", [1, 2])
async def test_workers_that_all_map_ahead_never_wait_for_each_other(threads):
    workers = Runtime(Settings(threads=threads)).workers
    runs = [workers.run(list, workers.map_ahead(str, range(50))) for _ in range(threads)]
    assert await asyncio.wait_for(asyncio.gather(*runs), 60) == [list(map(str, range(50)))] * threads
    workers.close()
