import pytest

from tests.store.desk import Desk


@pytest.fixture
def desk(site):
    desk = Desk(site)
    with desk.store:
        yield desk
