"""The daemon as Prometheus and Kafka's own tools see it."""

import json
import re
import subprocess
from contextlib import suppress
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families

from tests.docs.pages import ROOT, names, rows, text_of
from tests.servers.process import Server
from tests.site import BROKERS, Site, eventually
from worker.demo.generator import Shop

ALERTS = yaml.safe_load((ROOT / "deploy/prometheus/alerts.yml").read_text())["groups"][0]["rules"]
PANELS = json.loads((ROOT / "deploy/grafana/dashboard.json").read_text())["panels"]


class Prometheus(Server):
    def __init__(self, folder, target):
        super().__init__(folder)
        job = {"job_name": "reqe", "scrape_interval": "1s", "static_configs": [{"targets": [target]}]}
        (self.folder / "prometheus.yml").write_text(yaml.safe_dump({"scrape_configs": [job]}))

    def command(self):
        return [
            "prometheus",
            "--config.file=prometheus.yml",
            "--storage.tsdb.path=data",
            f"--web.listen-address={self.address}",
        ]

    def is_up(self):
        with suppress(OSError):
            return self.query("vector(1)")

    def query(self, expression):
        url = f"http://{self.address}/api/v1/query?{urlencode({'query': expression})}"
        with build_opener(ProxyHandler({})).open(url, timeout=20) as response:
            return json.load(response)["data"]["result"]


def promtool(*arguments, stdin=None):
    done = subprocess.run(["promtool", *arguments], input=stdin, capture_output=True, text=True, cwd=ROOT)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(scope="module")
def watched(tmp_path_factory):
    """A daemon that has trained, been judged by new votes and refreshed, and the Prometheus beside it."""
    folder, shop = tmp_path_factory.mktemp("watched"), Shop()
    with Site(folder) as site:
        written = list(shop.export(400))
        site.create_topics(1, 1).send_reviews(review.event for review in written)
        daemon = site.start()
        with Prometheus(folder, daemon.address.removeprefix("http://")) as prometheus:
            daemon.wait_log("Published model")
            votes = (vote for review in written[:100] for vote in shop.votes(review, 3))
            site.send_votes(vote | {"voted_at": None} for vote in votes)
            eventually(lambda: daemon.metric("reqe_rank_agreement") and daemon.metric("reqe_rescored_total"))
            yield site, daemon, prometheus


def test_alerts_fire_on_their_faults_and_not_on_what_only_looks_like_one():
    promtool("check", "config", "deploy/prometheus/prometheus.yml")
    promtool("test", "rules", "tests/deploy/alerts.yml")


def test_every_alert_has_a_test_and_an_entry_in_the_runbook():
    alerts = [rule["alert"] for rule in ALERTS]
    assert set(re.findall(r'alertname="(\w+)"', (ROOT / "tests/deploy/alerts.yml").read_text())) == {*alerts}
    assert re.findall(r"^### (Reqe\w+)", text_of("operations.md"), re.M) == alerts
    for rule in ALERTS:
        assert rule["annotations"]["runbook_url"] == f"docs/operations.md#{rule['alert'].lower()}"


def test_metrics_follow_prometheus_conventions(watched):
    _, daemon, _ = watched
    promtool("check", "metrics", stdin=daemon.get("/metrics")[1])


def test_the_manual_lists_every_metric_with_its_type_and_labels(watched):
    _, daemon, _ = watched
    served = {
        family.name + "_total" * (family.type == "counter"): (
            family.type,
            {label for sample in family.samples for label in sample.labels} - {"le"},
        )
        for family in text_string_to_metric_families(daemon.get("/metrics")[1])
        if family.name.startswith("reqe_") and not family.name.endswith("_created")
    }
    listed = [row for row in rows("metrics.md") if row[0].startswith("`reqe_")]
    assert served == {name.strip("`"): (kind, set(names(labels))) for name, kind, labels, _ in listed}


def test_every_panel_and_every_series_that_an_alert_names_has_data(watched):
    *_, prometheus = watched
    panels = [target["expr"] for panel in PANELS for target in panel["targets"]]
    queries = [query.replace("$job", "reqe").replace("$__rate_interval", "1m") for query in panels]
    for rule in ALERTS:
        queries += re.findall(r"\b(?:reqe_\w+|up\b)(?:\{.*?\})?", rule["expr"])
    for query in queries:
        eventually(lambda query=query: prometheus.query(query), what=query)


def test_kafkas_own_tool_shows_the_lag(watched):
    """Last, since it stops the daemon."""
    site, daemon, _ = watched
    with site.settings.kafka().admin() as admin:
        committed = admin.list_group_offsets
        eventually(lambda: sum(at.offset for at in committed(site.name)[site.name].values()) == 400 + 300)
    assert daemon.stop() == 0
    site.send_votes([{"review_id": "r1", "helpful": True}] * 7)

    tool = "org.apache.kafka.tools.consumer.group.ConsumerGroupCommand"
    java = ["java", "-XX:TieredStopAtLevel=1", "-cp", ROOT / ".local/kafka-jars/*", tool]
    arguments = ["--bootstrap-server", BROKERS, "--describe", "--group", site.name]
    table = subprocess.run([*java, *arguments], capture_output=True, text=True, check=True).stdout
    header, *lines = (line.split() for line in table.splitlines() if line.startswith(("GROUP", site.name)))
    lags = {line[header.index("TOPIC")]: line[header.index("LAG")] for line in lines}
    assert lags == {site.reviews_topic: "0", site.votes_topic: "7"}
