import pytest

from streams.store.changes import read_changes
from tests.store.desk import review, vote
from worker.model import learner


@pytest.fixture
def unread(desk, monkeypatch):
    """For a trainer that can hold two reviews."""
    monkeypatch.setattr(learner, "MAX_REVIEWS", 2)
    return lambda: read_changes(desk.store, 0, 1000, learner.worth_reading)


def write(desk, **votes):
    for review_id, count in votes.items():
        desk.reviews(review(review_id, helpful_votes=0, total_votes=count))


def test_a_trainer_far_behind_reads_the_newest_texts_and_the_newest_with_votes(desk, unread):
    write(desk, a=1, b=0, c=1, d=0, e=1, f=0, g=0)
    changes = unread()
    assert changes.new_text == dict.fromkeys("cefg", True)
    assert (changes.cursor, changes.missed, changes.more) == (7, False, False)


def test_votes_edits_and_deletes_are_never_passed_over(desk, unread):
    write(desk, a=0, b=0, c=0)
    desk.votes(vote("a", "ann"))
    desk.reviews(review("b", text="Edited."), {"review_id": "c", "deleted": True})
    write(desk, x=1, y=1, z=1)
    assert unread().new_text == {"a": False, "b": True, "c": False, "y": True, "z": True}


def test_a_flood_of_votes_crowds_out_no_text(desk, unread):
    write(desk, a=0, b=0)
    for voter in range(5):
        desk.votes(vote("b", voter))
    assert unread().new_text == {"a": True, "b": True}
