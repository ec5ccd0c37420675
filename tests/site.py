"""One deployment of reqe, driven as its users drive it: Kafka records in, the command line, Redis reads."""

import json
import os
import re
import subprocess
import sys
import time
import uuid
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import redis
from kafka.errors import UnknownTopicOrPartitionError
from prometheus_client.parser import text_string_to_metric_families

from streams.store.overview import read_overview
from worker.settings import Settings

BROKERS = "127.0.0.1:19092"
REDIS_URL = "redis://127.0.0.1:16379"
REQE = str(Path(sys.executable).with_name("reqe"))


def eventually(check, seconds=60, what=None):
    """The first true value of `check`."""
    deadline = time.monotonic() + seconds
    while not (value := check()):
        assert time.monotonic() < deadline, f"still waiting for {what or check}"
        time.sleep(0.05)
    return value


class Daemon:
    def __init__(self, arguments, env, log, command=(REQE,)):
        self._log = log
        with log.open("w") as output:
            self.process = subprocess.Popen(
                [*command, "run", *arguments], env=env, stdout=output, stderr=output
            )

    @property
    def log(self):
        return self._log.read_text()

    @cached_property
    def address(self):
        return eventually(lambda: re.search(r"(http://\S+)/metrics", self.log), what="the daemon to start")[1]

    def get(self, path):
        try:
            with build_opener(ProxyHandler({})).open(self.address + path, timeout=20) as response:
                return response.status, response.read().decode()
        except HTTPError as error:
            return error.code, error.read().decode()

    def metric(self, name, **labels):
        """The sum of the samples that match, or None if there are none."""
        families = text_string_to_metric_families(self.get("/metrics")[1])
        values = [
            s.value
            for f in families
            for s in f.samples
            if s.name == name and labels.items() <= s.labels.items()
        ]
        return sum(values) if values else None

    def wait_ready(self):
        eventually(lambda: self.get("/readyz")[0] == 200, what="the daemon to be ready")
        return self

    def wait_unready(self):
        eventually(lambda: self.get("/readyz")[0] == 503, what="the daemon to report that it is not ready")

    def lines(self, text):
        return [line for line in self.log.splitlines() if text in line]

    def wait_log(self, text):
        return eventually(lambda: self.lines(text), what=f"{text!r} in the log")

    def stop(self):
        self.process.terminate()
        return self.process.wait(30)

    def kill(self):
        self.process.kill()
        self.process.wait()


class Site:
    def __init__(self, folder, **settings):
        self.folder, self.name = folder, f"test{uuid.uuid4().hex[:10]}"
        self.reviews_topic, self.votes_topic = f"{self.name}.reviews", f"{self.name}.votes"
        self.values = {
            "kafka_brokers": BROKERS,
            "redis_url": REDIS_URL,
            "reviews_topic": self.reviews_topic,
            "votes_topic": self.votes_topic,
            "group": self.name,
            "prefix": self.name,
            "metrics_port": 0,
            "publish_seconds": 1,
        } | settings
        self.daemons = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for daemon in self.daemons:
            daemon.kill()
            print(daemon.log)
        if "producer" in vars(self):
            self.producer.close(timeout=0)
        # Other servers than the shared ones are thrown away whole by the test that started them.
        if self.values["kafka_brokers"] == BROKERS:
            with self.settings.kafka().admin() as admin:
                for topic in (self.reviews_topic, self.votes_topic, self.settings.dead_letters):
                    with suppress(UnknownTopicOrPartitionError):
                        admin.delete_topics([topic])
        if self.values["redis_url"] == REDIS_URL:
            self.clear_redis()

    @property
    def settings(self):
        return Settings(**self.values)

    def env(self, **settings):
        return os.environ | {
            f"REQE_{name.upper()}": str(value) for name, value in (self.values | settings).items()
        }

    @cached_property
    def redis(self):
        return redis.Redis.from_url(self.values["redis_url"], decode_responses=True)

    @cached_property
    def producer(self):
        return self.settings.kafka().producer(linger_ms=5, batch_size=2**17, max_request_size=2**23)

    def key(self, name):
        return f"{self.values['prefix']}:{name}"

    def clear_redis(self):
        if keys := list(self.redis.scan_iter(self.key("*"), 10_000)):
            self.redis.unlink(*keys)

    def create_topics(self, reviews=2, votes=3, configs=None):
        """With so many partitions each."""
        partitions = {self.reviews_topic: reviews, self.votes_topic: votes}
        topics = {name: {"num_partitions": n, "configs": configs or {}} for name, n in partitions.items()}
        with self.settings.kafka().admin() as admin:
            admin.create_topics(topics, wait_for_metadata=True)
        return self

    def send(self, topic, events, **options):
        """Events are dicts or raw bytes. With no key, they spread over the partitions."""
        values = (json.dumps(event).encode() if isinstance(event, dict) else event for event in events)
        for sent in [self.producer.send(topic, value, **options) for value in values]:
            sent.get(60)

    def send_reviews(self, events, **options):
        self.send(self.reviews_topic, events, **options)

    def send_votes(self, events, **options):
        self.send(self.votes_topic, events, **options)

    def reqe(self, *arguments, check=True, stdin=None, **settings):
        command, env = [REQE, *map(str, arguments)], self.env(**settings)
        done = subprocess.run(command, env=env, input=stdin, capture_output=True, text=True, timeout=240)
        assert not check or done.returncode == 0, done.stderr
        return done

    def json(self, *arguments):
        return json.loads(self.reqe(*arguments, "--json").stdout)

    def drain(self, *roles, **settings):
        return self.reqe("run", "--drain", *(f"--role={role}" for role in roles), **settings)

    def start(self, *roles, command=(REQE,), **settings):
        log = self.folder / f"{self.name}-{len(self.daemons)}.log"
        self.daemons.append(Daemon([f"--role={role}" for role in roles], self.env(**settings), log, command))
        return self.daemons[-1]

    def overview(self):
        """What `reqe status` shows, without starting a process."""
        with self.settings.store() as store:
            return read_overview(store)

    def review(self, review_id):
        return self.redis.hgetall(self.key(f"review:{review_id}"))

    def ranking(self, which, item):
        return self.redis.zrevrange(self.key(f"{which}:{item}"), 0, -1)

    def counts(self, review_ids):
        """Helpful and total votes of those that are published."""
        review_ids, read = list(review_ids), self.redis.pipeline(transaction=False)
        for review_id in review_ids:
            read.hmget(self.key(f"review:{review_id}"), "helpful_votes", "total_votes")
        return {
            i: (int(h), int(n)) for i, (h, n) in zip(review_ids, read.execute(), strict=True) if h is not None
        }
