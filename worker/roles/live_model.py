"""Keeps the live model in memory, and loads another when Redis names one."""

import logging
from threading import Lock

from streams.errors import ReqeError
from streams.store.connection import Store
from streams.store.versions import Live, Version, read_model, read_versions
from worker.model.model import Model
from worker.model.options import Options

log = logging.getLogger(__name__)


def newest_readable(store: Store, versions: list[Version]) -> tuple[int, Model]:
    for version in versions:
        try:
            return version.number, Model.from_bytes(read_model(store, version))
        except ReqeError as error:
            log.error("Model %d cannot be used: %s", version.number, error)
    raise ReqeError(
        "no stored model can be read: restore Redis from a backup, or rebuild under a new REQE_PREFIX"
    )


class LiveModel:
    def __init__(self, options: Options) -> None:
        self._prior = Model.prior(options)
        self._lock = Lock()
        self._loaded_for: Version | None = None
        self._version, self._model = 0, self._prior

    def current(self, store: Store) -> tuple[Live, Model]:
        """The live model or, if that is damaged, the newest readable one before it."""
        live, versions = read_versions(store)
        if live.version == 0:
            return live, self._prior
        candidates = [version for version in versions if version.number <= live.version]
        with self._lock:
            # Compared whole: after Redis loses data, a number can come to mean another model.
            if not candidates or candidates[0] != self._loaded_for:
                self._version, self._model = newest_readable(store, candidates)
                self._loaded_for = candidates[0]
            return Live(self._version, live.epoch), self._model
