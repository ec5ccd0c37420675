"""Which reviews the refresh is given, and which of its writes are refused."""

from contextlib import ExitStack

from streams.store import sweep
from streams.store.changes import read_changes
from streams.store.layout import MAX_BATCH
from streams.store.overview import read_overview
from streams.store.versions import Live
from tests.store.desk import review, vote
from worker.daemon.metrics import Metrics
from worker.model.learner import worth_reading
from worker.model.options import Options
from worker.roles.base import Shared
from worker.roles.live_model import LiveModel
from worker.roles.refresh import Refresh


def fill(desk, **sizes):
    ids = {f"{item}{n}": item for item, size in sizes.items() for n in range(size)}
    desk.reviews(*(review(review_id, item, rating=4) for review_id, item in ids.items()))
    desk.refresh()
    return sorted(ids)


def test_a_new_model_reaches_every_review_once(desk, site):
    ids = fill(desk, huge=2 * MAX_BATCH + 7, exact=MAX_BATCH, small=3)
    desk.go_live(1)
    assert sorted(desk.refresh()) == ids
    assert {site.review(i)["model"] for i in ids} == {"1"}
    assert read_overview(desk.store).refresh_backlog == 0


def test_a_stream_of_models_does_not_keep_the_sweep_at_its_start(desk):
    ids, reached = fill(desk, a=500, b=500, c=500, d=500), set()
    for version in range(1, 6):
        desk.go_live(version)
        work = sweep.take(desk.store, "sweep", desk.live)
        desk.score(work)()
        reached.update(work.ids)
    assert sorted(reached) == ids


def test_workers_get_different_reviews_and_inherit_a_dead_ones(desk, site):
    fill(desk, a=MAX_BATCH, b=MAX_BATCH)
    desk.go_live(1)
    dead, alive = (sweep.take(desk.store, "sweep", desk.live) for _ in range(2))
    assert set(dead.ids).isdisjoint(alive.ids)
    late_write = desk.score(dead)
    desk.score(alive)()
    site.redis.zadd(site.key("state:claims:sweep"), dict.fromkeys(dead.cursors, 1))  # its time is up
    assert desk.refresh() == dead.ids
    assert late_write() == 0


def test_an_edit_or_delete_meanwhile_refuses_the_write_and_a_vote_does_not(desk, site):
    fill(desk, r=3)
    desk.go_live(1)
    write = desk.score(sweep.take(desk.store, "sweep", desk.live))
    desk.live = Live(7, 1)
    desk.reviews(review("r0", "r", text="Edited."), {"review_id": "r1", "deleted": True})
    desk.votes(vote("r2", "ann"))
    assert write() == 1
    assert (site.review("r0")["model"], site.review("r1")) == ("7", {})
    assert (site.review("r2")["model"], site.review("r2")["helpful_votes"]) == ("1", "1")


def test_a_review_that_ingest_scored_with_the_last_model_is_swept_again(desk):
    fill(desk, r=50)
    old = desk.live
    desk.go_live(1)
    desk.refresh()
    new, desk.live = desk.live, old
    desk.reviews(review("late", "r", rating=4))
    desk.live = new
    assert "late" in desk.refresh()


def test_an_item_is_requeued_only_when_it_has_moved_materially(desk):
    fill(desk, r=100)
    desk.reviews(review("one more", "r", rating=4))
    desk.votes(vote("r1", "ann"))
    assert desk.refresh() == []
    desk.reviews(review("r1", "r", rating=4, text="Edited."))
    assert desk.refresh() == ["r1"]
    desk.reviews(*(review(f"angry{n}", "r", rating=1) for n in range(4)))
    assert len(desk.refresh()) == 105
    desk.reviews(*(review(f"more{n}", "r", rating=4) for n in range(12)))
    assert len(desk.refresh()) == 117


def test_an_active_item_need_not_wait_its_turn(desk):
    fill(desk, a=5, z=5)
    desk.go_live(1)
    desk.votes(vote("z0", "ann"))
    sweep.rebuild_pages(desk.store)
    assert sweep.take(desk.store, "urgent", desk.live).ids == [f"z{n}" for n in range(5)]


def test_the_trainer_hears_of_new_text_and_votes_but_not_of_a_resent_review(desk):
    desk.reviews(review("a"), review("b"), review("c"))
    first = read_changes(desk.store, 0, 100, worth_reading)
    assert first.new_text == dict.fromkeys("abc", True)
    desk.reviews(review("a"), {"review_id": "c", "deleted": True})
    desk.votes(vote("b", "ann"))
    second = read_changes(desk.store, first.cursor, 100, worth_reading)
    assert (second.new_text, second.missed) == ({"b": False, "c": False}, False)
    desk.store.redis.xtrim(desk.store.state("changes"), 1, approximate=False)
    assert read_changes(desk.store, 0, 100, worth_reading).missed


def test_a_delete_does_not_make_its_item_stale(desk):
    fill(desk, r=100)
    desk.go_live(1)
    desk.refresh()
    batch = desk.batch(desk.records("reviews", [{"review_id": "r1", "deleted": True}]))
    desk.ledger.apply(batch, {}, Live(), 0)  # with nothing to score, ingest does not look the model up
    assert desk.refresh() == []


def test_steady_edits_do_not_starve_an_item_that_moved(desk, site):
    fill(desk, edited=3, grown=3)
    desk.reviews(review("more", "grown", rating=1))
    sweep.rebuild_pages(desk.store)
    before, settings = site.review("grown0"), site.settings
    with ExitStack() as cleanup:
        role = Refresh(Shared(settings, Metrics(settings.store), LiveModel(Options())), cleanup)
        for turn in range(2):
            desk.reviews(review("edited0", "edited", rating=4, text=f"Edit {turn}."))
            role.step(finishing=False)
    assert site.review("grown0")["predicted"] < before["predicted"]
