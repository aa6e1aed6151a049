"""Debian's Alertmanager with the example configuration, and the webhook that it calls."""

import json
import time

import yaml

from rig.mocks import HttpMock
from rig.process import REPOSITORY, free_port
from rig.sloprobe import as_yaml
from rig.web import fetch


class Alertmanager:
    """Only the waits, the webhook's address and any top-level `keys` differ from the example."""

    def __init__(self, rig, group_wait="1s", **keys):
        self.webhook = HttpMock(rig)
        example = (REPOSITORY / "examples/monitoring/alertmanager.yml").read_text()
        config = yaml.safe_load(example.replace("127.0.0.1:5001", self.webhook.address)) | keys
        config["route"].update(group_wait=group_wait, group_interval="1s")
        folder = rig.subfolder("alertmanager")
        (folder / "alertmanager.yml").write_text(as_yaml(config))
        self.address = f"127.0.0.1:{free_port()}"
        self.url = f"http://{self.address}"
        self.process = rig.start([
            "prometheus-alertmanager", f"--config.file={folder}/alertmanager.yml",
            f"--storage.path={folder}", f"--web.listen-address={self.address}",
            "--cluster.listen-address="], folder)
        self.process.wait_for(lambda: fetch(self.url + "/-/ready").status == 200, "Alertmanager")

    def prometheus_config(self):
        """The keys that make a Prometheus evaluate sloprobe's rules and send their alerts here."""
        return {"rule_files": [str(REPOSITORY / "deploy/rules/sloprobe.yml")],
                "alerting": {"alertmanagers": [{"static_configs": [{"targets": [self.address]}]}]}}

    def wait_out_group_wait(self):
        """Posts an alert of its own, and returns when that has been sent, after all before it."""
        labels = {"alertname": "Marker", "severity": "page", "at": str(time.time())}
        assert fetch(self.url + "/api/v2/alerts", method="POST",
                     body=json.dumps([{"labels": labels}]),
                     headers={"Content-Type": "application/json"}).status == 200
        self.process.wait_for(lambda: any(labels["at"].encode() in each.body
                                          for each in self.webhook.requests), "the marker")

    def pages(self):
        """Each notification that the pager got."""
        return self._notifications("/page")

    def tickets(self):
        return self._notifications("/ticket")

    def _notifications(self, path):
        bodies = [json.loads(each.body) for each in self.webhook.requests if each.path == path]
        return [body for body in bodies if body["commonLabels"]["alertname"] != "Marker"]
