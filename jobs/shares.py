"""No tenant gets a worker's last thread, however many kinds of job it has waiting."""

from collections import Counter
from threading import Lock
from uuid import UUID


class Shares:
    def __init__(self, threads: int) -> None:
        self._most = max(1, threads - 1)
        self._taken = Counter[UUID]()
        self._refused: set[UUID] = set()
        self._lock = Lock()

    def take(self, tenant_id: UUID) -> bool:
        with self._lock:
            if self._taken[tenant_id] == self._most:
                self._refused.add(tenant_id)
                return False
            self._taken[tenant_id] += 1
            return True

    def give_back(self, tenant_id: UUID) -> bool:
        """Whether the tenant was refused a thread meanwhile, and so has a job to send again."""
        with self._lock:
            self._taken -= Counter([tenant_id])
            was_refused = tenant_id in self._refused
            self._refused.discard(tenant_id)
            return was_refused
