"""The refresh role: rescores stored reviews with the live model, and keeps the first pages."""

from contextlib import ExitStack

from streams.store import sweep
from streams.store.context import stored_reviews
from streams.store.overview import read_overview
from worker.roles.base import Shared, Turn


class Refresh:
    def __init__(self, shared: Shared, cleanup: ExitStack) -> None:
        self._shared = shared
        self._store = shared.open_store(cleanup)
        self._urgent_lanes: list[sweep.Lane] = ["redo", "urgent"]  # they take turns to go first

    def step(self, finishing: bool) -> Turn:
        if not read_overview(self._store).refresh_backlog:
            return Turn.DONE if finishing else Turn.IDLE
        # One slice of each lane, so urgent items get at most half the effort while the sweep has work.
        self._urgent_lanes.reverse()
        worked = [any(map(self._rescore, self._urgent_lanes)), self._rescore("sweep")]
        # The sweep rebuilds the pages of its items, so a drain leaves the other pages until it is through.
        if not (finishing and worked[-1]):
            worked += (sweep.rebuild_pages(self._store) > 0 for _ in range(4))
        return Turn.BEHIND if any(worked) else Turn.IDLE

    def _rescore(self, lane: sweep.Lane) -> bool:
        live, model = self._shared.live_model.current(self._store)
        if (work := sweep.take(self._store, lane, live)) is None:
            return False
        with self._shared.metrics.timing("refresh"):
            reviews, revisions = stored_reviews(self._store, work.ids)
            written = sweep.rescore(self._store, work, live, reviews.ids, revisions, model.predict(reviews))
        self._shared.metrics.rescored.inc(written)
        return True
