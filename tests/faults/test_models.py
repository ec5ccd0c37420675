"""Stored models that cannot be read, and trainers that follow each other. The roles run in this process."""

from contextlib import ExitStack

import pytest

from streams.errors import ReqeError, Unavailable
from streams.events import review_event
from streams.partitions import Extent
from streams.store import versions
from streams.store.connection import Refused
from streams.store.context import arriving_reviews
from streams.store.layout import KEPT_MODELS
from streams.store.lease import Lease
from streams.store.ledger import Deployment, Ledger
from worker.daemon.metrics import Metrics
from worker.demo.generator import Shop
from worker.model.model import Model
from worker.model.options import Options
from worker.roles.base import Shared, Turn
from worker.roles.live_model import LiveModel
from worker.roles.train import Train

PARTITION = ("reviews", 0)
NEWER_FORMAT = b"reqe-model 999\nwhatever a later release saves"


class Desk:
    def __init__(self, site, store):
        self.settings, self.store, self._shop = site.settings, store, Shop()
        self.ledger = Ledger(store, Deployment("group", ["reviews"], ["votes"]))
        self.ledger.claim({PARTITION: Extent("uuid", 0, 0, 0)}, [])

    def write(self, events):
        batch = self.ledger.new_batch()
        for event in events:
            batch.add_review(review_event(event), 2e9, 1 << 48)
        if batch.reviews:
            prior = Model.prior(self.settings.model_options())
            batch.set_predictions(prior.predict(arriving_reviews(self.store, batch)))
        self.ledger.apply(batch, {}, versions.Live(), 0)

    def train(self, new_reviews=0):
        """As `reqe run --role train --drain`. Returns the live version."""
        self.write(review.event for review in self._shop.export(new_reviews))
        shared = Shared(self.settings, Metrics(self.settings.store), LiveModel(self.settings.model_options()))
        with ExitStack() as cleanup:
            role = Train(shared, cleanup)
            while role.step(finishing=True) is not Turn.DONE:
                pass
        return versions.read_versions(self.store)[0].version

    def publish(self, model):
        lease = Lease(self.store, "another trainer")
        assert lease.acquire()
        lease.publish(*lease.checkpoint(), model, {})
        lease.release()

    def scoring_version(self):
        return LiveModel(self.settings.model_options()).current(self.store)[0].version

    def stored(self, version):
        return versions.read_chunks(self.store, f"model:{version}")

    def damage(self, version):
        self.store.redis.lset(self.store.state(f"model:{version}"), 0, b"rot")
        return self.stored(version)


@pytest.fixture
def desk(site):
    with site.settings.store() as store:
        desk = Desk(site, store)
        assert desk.train(new_reviews=100) == 1
        yield desk


def test_a_successor_with_no_news_publishes_nothing(desk):
    assert desk.train() == 1


def test_a_model_that_the_trainer_offers_scores_only_once_it_is_live(desk):
    live_model, offered = LiveModel(Options()), Model.prior(Options())
    live_model.offer(offered, offered.to_bytes())
    assert live_model.current(desk.store)[1].history.reviews_seen == 100
    desk.publish(offered.to_bytes())
    live, model = live_model.current(desk.store)
    assert live.version == 2
    assert model is offered


def test_a_damaged_model_is_passed_over_and_kept(desk):
    assert desk.train(new_reviews=20) == 2
    damaged = desk.damage(2)
    assert desk.scoring_version() == 1
    assert desk.train(new_reviews=20) == desk.scoring_version() == 3
    for _ in range(KEPT_MODELS):
        desk.publish(desk.stored(3))
    assert (desk.stored(1), desk.stored(2)) == (b"", damaged)


def test_a_damaged_description_is_passed_over(desk):
    desk.publish(desk.stored(1))
    desk.store.redis.hset(desk.store.state("versions"), "2", b"{rot")
    assert desk.scoring_version() == 1
    assert desk.train(new_reviews=20) == 3


def test_a_damaged_replay_list_does_not_stop_training(desk):
    desk.store.redis.lset(desk.store.state("replay"), 0, b"rot")
    assert desk.train(new_reviews=20) == 2


def test_scores_from_before_a_newer_releases_model_count_as_stale(desk):
    current, _ = LiveModel(Options()).current(desk.store)
    desk.publish(NEWER_FORMAT)
    assert LiveModel(Options()).current(desk.store)[0] == current != versions.read_versions(desk.store)[0]


def test_a_newer_releases_model_is_not_trained_over_until_a_rollback(desk, site):
    desk.publish(NEWER_FORMAT)
    assert desk.scoring_version() == 1
    with pytest.raises(Unavailable, match="upgrade this worker"):
        desk.train(new_reviews=20)
    assert (site.overview().model, site.overview().trainer) == (2, False)

    versions.hold(desk.store, 1)
    desk.train()
    assert versions.release(desk.store) == 3
    assert desk.stored(2) == NEWER_FORMAT


def test_with_no_readable_model_the_way_out_is_named_and_works(desk):
    damaged = desk.damage(1)
    for role in (desk.scoring_version, desk.train):
        with pytest.raises(ReqeError, match="reqe model rollback 0"):
            role()
    versions.hold(desk.store, 0)
    desk.train(new_reviews=20)
    assert versions.release(desk.store) == desk.scoring_version() == 2
    assert desk.stored(1) == damaged


def test_a_worker_that_was_replaced_can_neither_write_nor_publish(desk):
    zombie = Lease(desk.store, "zombie")
    assert zombie.acquire()
    desk.store.redis.hset(desk.store.state("lease"), "deadline", 0)  # as if its ten seconds had passed
    assert Lease(desk.store, "successor").acquire()
    with pytest.raises(Refused):
        zombie.publish(0, [], b"model", {})
    assert desk.stored(2) == b""

    Ledger(desk.store, Deployment("group", ["reviews"], ["votes"])).claim(
        {PARTITION: Extent("uuid", 0, 9, 9)}, []
    )
    with pytest.raises(Refused):
        desk.ledger.apply(desk.ledger.new_batch(), {PARTITION: 5}, versions.Live(), 0)
    assert desk.ledger.stored([PARTITION])[PARTITION].offset == 0


def test_a_deleted_review_leaves_the_trainers_buffer(desk):
    def remembered():
        return Lease(desk.store, "reader").checkpoint()[1]

    review_id = remembered()[0]
    desk.write([{"review_id": review_id, "deleted": True}])
    desk.train()
    assert remembered()
    assert review_id not in remembered()
