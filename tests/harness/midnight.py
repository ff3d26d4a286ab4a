"""For tests whose data and answers must be of one day, or of one month."""

import asyncio
import time

_DAY_SECONDS = 24 * 60 * 60
_NEEDED_SECONDS = 60


async def keep_clear_of_midnight():
    """Waits for UTC's next day, if too little is left of this one."""
    left = -time.time() % _DAY_SECONDS
    if left < _NEEDED_SECONDS:
        await asyncio.sleep(left + 0.1)
