"""Which failures pass by themselves, and how to put any of them in one line."""

import sys

from streams.errors import ReqeError, Unavailable


def explain_failure(error: BaseException) -> ReqeError | None:
    """Unavailable if waiting may help, another ReqeError if the user must act, and None for a bug."""
    if isinstance(error, ReqeError):
        return error
    # A client that was never imported did not raise, and importing it here would only cost time.
    if (redis := sys.modules.get("redis.exceptions")) and isinstance(
        error, redis.RedisError | redis.RedisClusterException
    ):
        lasting = isinstance(error, redis.AuthenticationError | redis.NoPermissionError)
        return (ReqeError if lasting else Unavailable)(f"Redis: {error}")
    if (kafka := sys.modules.get("kafka.errors")) and isinstance(error, kafka.KafkaError):
        lasting = isinstance(
            error,
            kafka.AuthorizationError | kafka.SaslAuthenticationFailedError | kafka.KafkaConfigurationError,
        )
        return (ReqeError if lasting else Unavailable)(f"Kafka: {error}")
    return None
