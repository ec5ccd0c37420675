"""Connects to the Redis primary that holds a prefix, and runs scripts there."""

from collections.abc import Sequence
from functools import cache
from hashlib import sha1
from importlib.resources import files
from typing import Any, Self
from urllib.parse import urlsplit

import redis
from redis.backoff import NoBackoff
from redis.connection import parse_url
from redis.exceptions import NoScriptError, ResponseError
from redis.retry import Retry

from streams.errors import ReqeError, Unavailable
from streams.store import layout

# Each script, and the files that go before it. Redis has no `require`.
_PARTS = {
    "open": [],
    "claim": [],
    "merge": ["review", "ballots", "item", "merge_rule"],
    "tidy": ["review", "ballots"],
    "ranks": ["item"],
    "take": ["item"],
    "redo": ["review", "item"],
    "rescore": ["review", "item"],
    "pages": ["review", "item"],
    "lease": ["live"],
    "hold": ["live"],
}
_READ_ONLY = {"ranks"}


class Refused(Unavailable):
    """A script wrote nothing, because this worker's view is out of date. It must start again from Redis."""


@cache
def _script(name: str) -> tuple[str, str]:
    folder = files(__package__) / "lua"
    # With a #! line, a full or read-only Redis refuses the whole script and not a write halfway through.
    source = "#!lua" + (" flags=no-writes\n" if name in _READ_ONLY else "\n") + layout.lua_constants()
    source += "".join((folder / f"{part}.lua").read_text("utf-8") for part in ["common", *_PARTS[name], name])
    return source, sha1(source.encode(), usedforsecurity=False).hexdigest()


class Store:
    def __init__(self, client: redis.Redis, prefix: str) -> None:
        self.redis: Any = client  # its own types cover the asynchronous client too, and fit neither
        self.prefix = prefix

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.redis.connection_pool.disconnect()

    def public(self, name: str) -> str:
        return f"{self.prefix}:{name}"

    def state(self, name: str) -> str:
        return f"{self.prefix}:state:{name}"

    def run(self, script: str, arguments: Sequence[bytes | str | int]) -> Any:
        source, digest = _script(script)
        try:
            try:
                return self.redis.execute_command("EVALSHA", digest, 1, self.public("status"), *arguments)
            except NoScriptError:  # after a restart or a failover; nothing ran
                return self.redis.execute_command("EVAL", source, 1, self.public("status"), *arguments)
        except ResponseError as error:
            if str(error).startswith("REFUSED "):
                raise Refused(str(error).removeprefix("REFUSED ").partition(" script: ")[0]) from None
            raise

    def require_safe_server(self) -> None:
        info = self.redis.info()  # managed services block CONFIG
        if int(str(info["redis_version"]).partition(".")[0]) < 7:
            raise ReqeError(f"reqe needs Redis 7 or later, and this is {info['redis_version']}")
        # The volatile policies are safe: none of reqe's keys expires.
        if (policy := info.get("maxmemory_policy", "")).startswith("allkeys"):
            raise ReqeError(
                f"Redis could evict reqe's keys: set maxmemory-policy to noeviction, not {policy}"
            )


def connect(url: str, password: str | None, prefix: str) -> Store:
    """Follows Sentinel or Cluster once. After a failover calls fail, and the caller connects again."""
    # A retried call could be applied twice, and a failed one tells the caller to read its position again.
    options: dict[str, Any] = {"retry": Retry(NoBackoff(), 0), "protocol": 2, "password": password}
    options |= {"socket_timeout": 5, "socket_connect_timeout": 5}
    try:
        client = (
            _sentinel_primary(url, options) if "+sentinel://" in url else redis.Redis.from_url(url, **options)
        )
        clustered = client.info("cluster").get("cluster_enabled")
    except (ValueError, TypeError):  # their messages may quote a password
        raise ReqeError("REQE_REDIS_URL must look like redis://user:password@host:6379/0") from None
    if clustered:
        if "}" not in prefix.partition("{")[2][1:]:
            raise ReqeError(f"on Redis Cluster, REQE_PREFIX needs a hash tag such as {{{prefix}}}")
        client.close()
        cluster = redis.RedisCluster.from_url(url, **options)
        client = cluster.get_redis_connection(cluster.get_node_from_key(prefix))
    store = Store(client, prefix)
    if (stored := store.redis.hget(store.public("status"), "format")) not in (None, layout.FORMAT.encode()):
        raise ReqeError(
            f"{prefix}:* is in format {stored.decode()}, and this reqe reads {layout.FORMAT}: upgrade reqe"
        )
    return store


def _sentinel_primary(url: str, options: dict[str, Any]) -> redis.Redis:
    """For redis[s]+sentinel://user:password@host:port,host:port/service/db?option=value."""
    parts = urlsplit(url)
    login, at, hosts = parts.netloc.rpartition("@")
    service, _, database = parts.path.strip("/").partition("/")
    options = options | parse_url(f"redis://{login}{at}unused/{database}?{parts.query}")
    options |= {"ssl": parts.scheme.startswith("rediss")}
    del options["host"]
    # Sentinels have their own users, and often none.
    their_login = {name: options.pop(f"sentinel_{name}", None) for name in ("username", "password")}
    addresses = [urlsplit(f"//{host}") for host in hosts.split(",")]
    sentinels = [(address.hostname or "", address.port or 26379) for address in addresses]
    sentinel = redis.Sentinel(sentinels, sentinel_kwargs=options | their_login | {"db": 0})
    host, port = sentinel.discover_master(service)
    return redis.Redis(host, port, **options)
