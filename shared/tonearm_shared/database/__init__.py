"""PostgreSQL connections that turn an outage into a problem, and come back by themselves."""

from tonearm_shared.database.owned import Database
from tonearm_shared.database.pool import Pool, driver_of

__all__ = ["Database", "Pool", "driver_of"]
