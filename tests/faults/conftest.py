import pytest

from tests.faults.traffic import Traffic
from tests.servers.redis_server import Redis
from tests.site import Site


@pytest.fixture
def own_redis(tmp_path):
    with Redis(tmp_path) as server:
        yield server


@pytest.fixture
def site(tmp_path, own_redis):
    """With its topics, and a Redis that the test may break."""
    with Site(tmp_path, redis_url=own_redis.url) as site:
        yield site.create_topics()


@pytest.fixture
def traffic(site):
    return Traffic(site)
