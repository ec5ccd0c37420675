"""kafka-python's clients, with safe settings in place of its defaults."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer
from kafka.errors import TopicAlreadyExistsError, UnknownTopicOrPartitionError, for_code

from streams.errors import Unavailable


@dataclass(frozen=True)
class Topic:
    name: str
    uuid: str  # changes when the topic is deleted and created again
    partitions: int


@dataclass(frozen=True)
class Cluster:
    brokers: list[str]
    security: dict[str, Any] = field(default_factory=dict, repr=False)

    def admin(self) -> KafkaAdminClient:
        return KafkaAdminClient(**self._common())

    def producer(self, **overrides: Any) -> KafkaProducer:
        return KafkaProducer(
            **self._common() | {"allow_auto_create_topics": False, "metrics_enabled": False} | overrides
        )

    def consumer(self, **overrides: Any) -> KafkaConsumer:
        safe = {
            "allow_auto_create_topics": False,
            "auto_offset_reset": "none",  # a gap must raise, not be jumped over
            "enable_auto_commit": False,
            "isolation_level": "read_committed",
            "metrics_enabled": False,
        }
        return KafkaConsumer(**self._common() | safe | overrides)

    def create_missing(self, topics: Iterable[str], config: dict[str, str]) -> None:
        """Create topics with the brokers' default partitions. One that exists needs no right to create."""
        with self.admin() as admin:
            for found in admin.describe_topics(list(topics)):
                if for_code(found["error_code"]) is UnknownTopicOrPartitionError:
                    with suppress(TopicAlreadyExistsError):
                        admin.create_topics({found["name"]: {"configs": config}}, wait_for_metadata=True)

    def _common(self) -> dict[str, Any]:
        return {
            "bootstrap_servers": self.brokers,
            "client_id": "reqe",
            "bootstrap_timeout_ms": 5_000,
            "reconnect_backoff_max_ms": 2_000,
            "request_timeout_ms": 15_000,
            **self.security,
        }


def describe(admin: KafkaAdminClient, names: Iterable[str]) -> list[Topic]:
    topics = []
    for found in admin.describe_topics(list(names)):
        error = for_code(found["error_code"])
        if error is UnknownTopicOrPartitionError:
            raise Unavailable(f"the Kafka topic {found['name']} does not exist")
        if found["error_code"]:
            raise error(found["name"])
        topics.append(Topic(found["name"], str(found.get("topic_id")), len(found["partitions"])))
    return sorted(topics, key=lambda topic: topic.name)
