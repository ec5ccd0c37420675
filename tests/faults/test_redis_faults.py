"""Redis stalls, forgets, fills up or fails over while a worker writes to it."""

import signal
from contextlib import ExitStack

import pytest

from tests.faults.traffic import Traffic
from tests.servers.process import free_port
from tests.servers.proxy import Proxy
from tests.servers.redis_server import ClusterNode, Redis, Sentinel, form_cluster
from tests.site import Site, eventually

A_BATCH_WITH_A_DEAD_LETTER = b'"dead_letters": 1'


def wait_retries(daemon, retries):
    before = daemon.metric("reqe_role_failures_total", role="ingest")
    eventually(lambda: daemon.metric("reqe_role_failures_total", role="ingest") >= before + retries)


def test_cut_calls_and_an_emptied_script_cache_apply_nothing_twice(site, own_redis, traffic):
    with Proxy(own_redis.address).open() as proxy:
        daemon = site.start("ingest", redis_url=f"redis://{proxy.address}")
        with traffic:
            for cuts, delivered in enumerate((True, False), 1):
                traffic.wait_in_flight()
                proxy.cut_next(A_BATCH_WITH_A_DEAD_LETTER, delivered=delivered)
                eventually(lambda cuts=cuts: daemon.metric("reqe_role_failures_total") == proxy.cuts == cuts)
            traffic.wait_in_flight()
            own_redis.client.script_flush()
            traffic.wait_in_flight()
        traffic.assert_exact()
        assert daemon.metric("reqe_role_failures_total") == 2


@pytest.mark.chaos
def test_a_pause_past_the_time_out(site, own_redis, traffic):
    daemon = site.start().wait_ready()
    with traffic:
        traffic.wait_in_flight()
        own_redis.freeze()
        eventually(lambda: daemon.get("/readyz")[1].count("not ready") == 3)
        assert daemon.get("/healthz")[0] == 200
        own_redis.thaw()
        traffic.wait_in_flight()
    traffic.assert_exact()
    daemon.wait_log("Working again")
    assert len(daemon.lines("Redis does not answer")) == 1


def test_an_older_snapshot_and_a_flush_are_refilled_busy_or_idle(site, own_redis, traffic):
    def restart_from_the_snapshot():
        own_redis.kill()
        own_redis.start()

    site.start("ingest")
    with traffic:
        traffic.wait_in_flight()
        own_redis.client.save()
        traffic.wait_in_flight()
        restart_from_the_snapshot()
        traffic.wait_in_flight()
        own_redis.client.flushall()
        traffic.wait_in_flight()
        own_redis.client.save()
        traffic.wait_in_flight()
    traffic.assert_exact()

    for lose_data in (restart_from_the_snapshot, own_redis.client.flushall):
        site.daemons[0].process.send_signal(signal.SIGSTOP)  # only so that the loss can be seen
        lose_data()
        assert traffic.applied() < traffic.sent
        site.daemons[0].process.send_signal(signal.SIGCONT)
        traffic.assert_exact()


@pytest.mark.chaos
def test_every_role_starts_again_after_a_flush(site, own_redis, traffic):
    daemon = site.start()
    with traffic:
        eventually(lambda: site.overview().model, 120)
        traffic.wait_in_flight()
        own_redis.client.flushall()
        traffic.wait_in_flight()
    traffic.assert_exact()
    eventually(
        lambda: (now := site.overview()).model and not (now.untrained_changes or now.refresh_backlog), 120
    )
    daemon.wait_ready()


def test_a_full_or_read_only_redis_is_waited_for(site, own_redis, traffic):
    admin = own_redis.client
    outages = {
        "out of memory": (lambda: admin.config_set("maxmemory", 1), lambda: admin.config_set("maxmemory", 0)),
        "read-only": (
            lambda: admin.replicaof("127.0.0.1", free_port()),
            lambda: admin.replicaof("no", "one"),
        ),
    }
    daemon = site.start("ingest").wait_ready()
    with traffic:
        eventually(lambda: site.overview().reviews)
        for cause, (begin, end) in outages.items():
            traffic.wait_in_flight()
            begin()
            writes = admin.info("persistence")["rdb_changes_since_last_save"]
            daemon.wait_unready()
            wait_retries(daemon, 2)
            assert admin.info("persistence")["rdb_changes_since_last_save"] == writes
            assert daemon.get("/healthz")[0] == 200
            assert site.overview().reviews > 0  # the operator can still look
            end()
            daemon.wait_ready()
            assert len(daemon.lines(f"Redis is {cause}")) == 1
    traffic.assert_exact()


@pytest.mark.chaos
def test_memory_that_runs_out_within_a_batch_leaves_no_half(site, own_redis, traffic):
    admin = own_redis.client
    traffic.send(400)
    admin.config_set("maxmemory", admin.info("memory")["used_memory"] + 700_000)
    site.start("ingest").wait_log("out of memory")
    assert any(position.offset or position.parts for position in traffic.positions())
    assert traffic.applied() < traffic.sent
    published = list(admin.scan_iter(site.key("review:*"), 10_000))
    ranked = sum(map(admin.zcard, admin.scan_iter(site.key("item:*"), 10_000)))
    assert len(published) == ranked == int(admin.hget(site.key("state:site"), "reviews") or 0)
    admin.config_set("maxmemory", 0)
    traffic.assert_exact()


def test_an_eviction_policy_is_refused_though_config_is_blocked(tmp_path):
    config = ["maxmemory-policy allkeys-lru", 'rename-command CONFIG ""']
    with Redis(tmp_path, *config) as server, Site(tmp_path, redis_url=server.url) as site:
        done = site.reqe("run", "--role=ingest", check=False)
        assert done.returncode == 1
        assert "set maxmemory-policy to noeviction, not allkeys-lru" in done.stderr
        assert server.client.dbsize() == 0


@pytest.mark.chaos
def test_sentinel_fails_over_to_a_lagging_replica(tmp_path, site, own_redis, traffic):
    with ExitStack() as servers:
        replica = servers.enter_context(Redis(tmp_path, f"replicaof 127.0.0.1 {own_redis.port}"))
        replica.wait_in_step()
        sentinel = servers.enter_context(Sentinel(tmp_path, own_redis.port))
        eventually(lambda: sentinel.client.sentinel_slaves(Sentinel.SERVICE))
        dead_sentinel = f"127.0.0.1:{free_port()}"
        site.start(
            "ingest", redis_url=f"redis+sentinel://{dead_sentinel},{sentinel.address}/{Sentinel.SERVICE}"
        )
        with traffic:
            traffic.wait_in_flight()
            replica.client.config_set("masterauth", "wrong")  # so that it cannot connect again
            own_redis.client.client_kill_filter(_type="replica")
            traffic.wait_in_flight()
            traffic.wait_in_flight()
            on_the_primary = traffic.applied()
            site.values["redis_url"], site.redis = replica.url, replica.client
            assert traffic.applied() < on_the_primary
            own_redis.kill()
            traffic.wait_in_flight()
        traffic.assert_exact()


@pytest.mark.chaos
def test_a_cluster_moves_the_prefixs_slot_under_load(tmp_path):
    with ExitStack() as stack:
        old, new = (stack.enter_context(ClusterNode(tmp_path)) for _ in range(2))
        form_cluster(old, new)
        url = f"redis://127.0.0.1:{free_port()},{new.address}"  # a dead node, and one without the slot
        site = stack.enter_context(Site(tmp_path, redis_url=url, prefix="{shop}")).create_topics()
        site.redis, traffic, slot = old.client, Traffic(site), old.cluster("KEYSLOT", "{shop}")
        assert "hash tag such as {shop}" in site.reqe("status", check=False, prefix="shop").stderr

        def move(keys):
            old.client.migrate("127.0.0.1", new.port, keys, 0, 10_000)

        daemon = site.start("ingest")
        with traffic:
            traffic.send(50).wait_in_flight()
            eventually(lambda: old.client.keys(site.key("item:*")))
            new.cluster("SETSLOT", slot, "IMPORTING", old.id)
            old.cluster("SETSLOT", slot, "MIGRATING", new.id)
            move(old.client.keys(site.key("item:*")))
            writes = old.client.info("persistence")["rdb_changes_since_last_save"]
            daemon.wait_log("Cluster is moving")
            wait_retries(daemon, 2)
            # Only the note of the lag, which is no script, can have got through.
            assert old.client.info("persistence")["rdb_changes_since_last_save"] <= writes + 2
            move(old.client.keys())
            for node in (new, old):
                node.cluster("SETSLOT", slot, "NODE", new.id)
            site.redis = new.client
            traffic.wait_in_flight()
        traffic.assert_exact()
