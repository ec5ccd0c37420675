"""Redis: alone, as a replica, as a Sentinel or as a node of a cluster."""

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from tests.servers.process import Server, free_port
from tests.site import eventually


class Redis(Server):
    """`config` is lines of redis.conf. With `certificates` it also listens on `tls_port`."""

    def __init__(self, folder, *config, certificates=None):
        super().__init__(folder)
        self.url = f"redis://{self.address}"
        self.client = redis.Redis("127.0.0.1", self.port, decode_responses=True, retry=Retry(NoBackoff(), 0))
        lines = ["bind 127.0.0.1", f"port {self.port}", *config]
        if certificates:
            self.tls_port = free_port()
            lines += [
                f"tls-port {self.tls_port}",
                f"tls-ca-cert-file {certificates.authority}",
                f"tls-cert-file {certificates.server}",
                f"tls-key-file {certificates.server_key}",
            ]
        (self.folder / "redis.conf").write_text("\n".join(lines) + "\n")

    def command(self):
        return ["redis-server", "./redis.conf", "--save", "", "--repl-diskless-sync-delay", "0"]

    def is_up(self):
        try:
            return self.client.ping()
        except redis.AuthenticationError:
            return True
        except (redis.ConnectionError, redis.TimeoutError):
            return False

    def wait_in_step(self):
        """For a replica."""
        eventually(lambda: self.client.info("replication")["master_link_status"] == "up", what="the replica")


class Sentinel(Redis):
    SERVICE = "scores"

    def __init__(self, folder, primary_port, *config, certificates=None):
        watch = [
            f"sentinel monitor {self.SERVICE} 127.0.0.1 {primary_port} 1",
            f"sentinel down-after-milliseconds {self.SERVICE} 2000",
            f"sentinel failover-timeout {self.SERVICE} 5000",
        ]
        super().__init__(folder, *watch, *config, certificates=certificates)

    def command(self):
        return ["redis-server", "./redis.conf", "--sentinel"]


class ClusterNode(Redis):
    def __init__(self, folder):
        self.bus_port = free_port()
        super().__init__(folder, "cluster-enabled yes", f"cluster-port {self.bus_port}")

    def cluster(self, *arguments):
        return self.client.execute_command("CLUSTER", *arguments)

    @property
    def id(self):
        return self.cluster("MYID")


def form_cluster(owner, other):
    """`owner` gets every slot."""
    owner.cluster("ADDSLOTSRANGE", 0, 16383)
    other.cluster("MEET", "127.0.0.1", owner.port, owner.bus_port)
    for node in (owner, other):
        eventually(
            lambda node=node: all(
                fact in node.cluster("INFO") for fact in ("cluster_state:ok", "cluster_known_nodes:2")
            ),
            what="the cluster to form",
        )
