"""Debian's nginx, dnsmasq, Prometheus, VictoriaMetrics and blackbox_exporter."""

import json

from rig.process import free_port
from rig.sloprobe import as_yaml
from rig.web import fetch

_NGINX_CONF = """\
daemon off;
master_process off;
user root;
pid nginx.pid;
error_log stderr warn;
worker_rlimit_nofile 16384;
events {{ worker_connections 8192; }}
http {{
  access_log off;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
  uwsgi_temp_path .; scgi_temp_path .;
  server {{ listen 127.0.0.1:{port} backlog=4096; return 200 "ok\\n"; }}
  {servers}
}}
"""


class Nginx:
    """Answers 200 at `url`, and whatever the `server {}` blocks in `servers` say."""

    def __init__(self, rig, servers=""):
        self.folder = rig.subfolder("nginx")
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        (self.folder / "nginx.conf").write_text(_NGINX_CONF.format(port=self.port, servers=servers))
        self.process = rig.start(
            ["nginx", "-e", "stderr", "-p", self.folder, "-c", "nginx.conf"], self.folder)
        self.process.wait_for_port(self.port)

    def stop(self):
        self.process.stop()

    def start(self):
        self.process.start()
        self.process.wait_for_port(self.port)


class Dnsmasq:
    """Knows only `hosts`, a map from name to address or addresses. Port 53 is the system's."""

    def __init__(self, rig, hosts=None, args=(), port=53):
        self.port = port
        records = [f"--host-record={name},{address}"
                   for name, addresses in (hosts or {}).items()
                   for address in ([addresses] if isinstance(addresses, str) else addresses)]
        self.process = rig.start([
            "dnsmasq", "--no-daemon", "--conf-file=/dev/null", "--no-resolv", "--no-hosts",
            "--local=/#/", "--bind-interfaces", "--listen-address=127.0.0.1", f"--port={port}",
            "--log-queries", "--log-facility=-", *records, *args])
        self.process.wait_for_port(port)

    def queries(self):
        """Each query so far, as (type, name)."""
        lines = [line.partition("query[")[2].split() for line in self.process.log().splitlines()]
        return [(words[0].rstrip("]"), words[1]) for words in lines if words]


class Prometheus:
    """Scrapes and evaluates every second. `config` adds top-level keys, such as rule_files."""

    def __init__(self, rig, scrape_configs=(), config=None, args=(), storage=None):
        self.folder = rig.subfolder("prometheus")
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        (self.folder / "prometheus.yml").write_text(as_yaml({
            "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
            "scrape_configs": list(scrape_configs), **(config or {})}))
        self.process = rig.start([
            "prometheus", f"--config.file={self.folder}/prometheus.yml",
            f"--storage.tsdb.path={storage or self.folder / 'data'}",
            f"--web.listen-address=127.0.0.1:{self.port}", *args], self.folder)
        self.wait_until_ready()

    def wait_until_ready(self):
        self.process.wait_for(lambda: fetch(self.url + "/-/ready").status == 200, "Prometheus")

    def query(self, expression, **params):
        """The rows of an instant query, as (labels, value)."""
        answer = fetch(self.url + "/api/v1/query", {"query": expression, **params}).json()
        return [(row["metric"], float(row["value"][1])) for row in answer["data"]["result"]]

    def wait_for_rows(self, expression):
        return self.process.wait_for(lambda: self.query(expression), expression)


class VictoriaMetrics:
    """A single node that keeps a year, and scrapes every second."""

    def __init__(self, rig, scrape_configs=(), args=()):
        folder = rig.subfolder("victoria")
        address = f"127.0.0.1:{free_port()}"
        self.url = f"http://{address}"
        (folder / "scrape.yml").write_text(as_yaml({
            "global": {"scrape_interval": "1s"}, "scrape_configs": list(scrape_configs)}))
        self.process = rig.start([
            "victoria-metrics", f"-httpListenAddr={address}", "-retentionPeriod=1y",
            "-promscrape.config=scrape.yml", "-search.latencyOffset=1ms", *args], folder)
        self.process.wait_for(lambda: fetch(self.url + "/health").status == 200, "VictoriaMetrics")

    def add(self, labels, samples):
        """Stores (seconds, value) pairs, and returns once they can be read."""
        line = {"metric": labels, "timestamps": [at * 1000 for at, _ in samples],
                "values": [value for _, value in samples]}
        fetch(self.url + "/api/v1/import", method="POST", body=json.dumps(line))
        selector = ",".join(f"{name}={json.dumps(value)}" for name, value in labels.items())
        self.process.wait_for(lambda: self.values(f"{{{selector}}}[1m]", time=samples[-1][0]),
                              "the samples")

    def values(self, range_selector, **params):
        """The raw values of every series, as they are spelt."""
        fetch(self.url + "/internal/force_flush")
        answer = fetch(self.url + "/api/v1/query", {"query": range_selector, **params}).json()
        return [value for row in answer["data"]["result"] for _, value in row["values"]]


def scrape_job(*servers, name="sloprobe"):
    return {"job_name": name, "static_configs": [{"targets": [s.address for s in servers]}]}


class BlackboxExporter:
    def __init__(self, rig, config, args=(), **options):
        self.folder = rig.subfolder("blackbox")
        self.port = free_port()
        self.address = f"127.0.0.1:{self.port}"
        self.url = f"http://{self.address}"
        (self.folder / "blackbox.yml").write_text(as_yaml(config))
        self.process = rig.start([
            "prometheus-blackbox-exporter", "--config.file=blackbox.yml",
            f"--web.listen-address={self.address}", *args], self.folder, **options)
        self.process.wait_for_port(self.port)

    def get(self, path, params=None, **options):
        return fetch(self.url + path, params, **options)
