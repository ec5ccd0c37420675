"""Runs one role in a thread: paces it, and builds it anew after a failure that may pass."""

import logging
from contextlib import ExitStack
from dataclasses import dataclass, field
from threading import Event, Lock, Thread
from time import monotonic

from streams.errors import Unavailable
from worker.daemon.failures import explain_failure
from worker.roles.base import Role, Shared, Turn

log = logging.getLogger(__name__)

_IDLE_SECONDS = 0.5
_MAX_BACKOFF_SECONDS = 5
_STUCK_SECONDS = 120
_SHARE_DURING_BACKLOG = 0.05


@dataclass
class Crew:
    """What the runners of one process know of each other."""

    drain: bool
    stop: Event = field(default_factory=Event)
    ingest_behind_at: float = -_IDLE_SECONDS
    outages: dict[str, str] = field(default_factory=dict)  # by role
    lock: Lock = field(default_factory=Lock)


class Runner(Thread):
    def __init__(
        self, name: str, role: type[Role], shared: Shared, crew: Crew, after: "Runner | None"
    ) -> None:
        super().__init__(name=name, daemon=True)
        self._role, self._shared, self._crew, self._after = role, shared, crew, after
        self._beat = monotonic()
        self._backoff = 0.0
        self.ready = False
        self.failure: BaseException | None = None
        shared.metrics.ready.labels(name).set_function(lambda: self.ready)
        shared.metrics.failures.labels(name)

    @property
    def stuck(self) -> bool:
        """Waiting for a server is not being stuck: a restart would not bring the server back."""
        return self.is_alive() and monotonic() - self._beat > _STUCK_SECONDS

    def run(self) -> None:
        while not self._crew.stop.is_set():
            try:
                with ExitStack() as cleanup:
                    self._work(self._role(self._shared, cleanup))
                return
            except Exception as error:
                self.ready, failure = False, explain_failure(error)
                if isinstance(failure, Unavailable):
                    self._wait_out(str(failure))
                else:
                    self.failure = failure or error
                    self._crew.stop.set()

    def _work(self, role: Role) -> None:
        crew = self._crew
        while not crew.stop.is_set():
            started = self._beat = monotonic()
            # In a drain, a role can be done only once the role that feeds it is.
            finishing = crew.drain and not (self._after and self._after.is_alive())
            turn = role.step(finishing)
            if turn is Turn.DONE:
                return
            if not self.ready and turn is not Turn.JOINING:
                self._recover()
            if self.name == "ingest":  # its poll does the waiting
                if turn is not Turn.IDLE:
                    crew.ingest_behind_at = monotonic()
            elif turn is Turn.IDLE:
                crew.stop.wait(_IDLE_SECONDS)
            elif not finishing:
                crew.stop.wait(min(monotonic() - started, 0.25) * (1 / self._share() - 1))

    def _share(self) -> float:
        """Of the time, for training or the refresh. New events come first, but never starve either."""
        crew, share = self._crew, self._shared.settings.background_share
        # What a drain does before the role ahead of it has finished must mostly be done again.
        if crew.drain or monotonic() - crew.ingest_behind_at < _IDLE_SECONDS:
            return min(share, _SHARE_DURING_BACKLOG)
        return share

    def _wait_out(self, cause: str) -> None:
        self._shared.metrics.failures.labels(self.name).inc()
        with self._crew.lock:  # one line for an outage, however many roles and tries meet it
            if cause not in self._crew.outages.values():
                log.warning("Waiting to try again: %s", cause)
            self._crew.outages[self.name] = cause
        self._beat, self._backoff = monotonic(), min(2 * self._backoff + 0.1, _MAX_BACKOFF_SECONDS)
        self._crew.stop.wait(self._backoff)

    def _recover(self) -> None:
        self.ready, self._backoff = True, 0
        with self._crew.lock:
            if self._crew.outages.pop(self.name, None) and not self._crew.outages:
                log.info("Working again")
