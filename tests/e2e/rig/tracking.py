"""A sloprobe that watches a cluster, and what it says of each target."""

from rig.sloprobe import Sloprobe


def auto(namespace, *kinds, **kubernetes):
    """A configuration that probes everything of these kinds in one namespace, every second."""
    return {"defaults": {"interval": "1s"}, "kubernetes": {
        "namespaces": [namespace.name], "auto": [{"kind": kind} for kind in kinds], **kubernetes}}


def start_as_admin(rig, cluster, config, *args, **options):
    return Sloprobe(rig, config, [f"--kubeconfig={cluster.admin_kubeconfig}", *args], **options)


def wait_for_targets(sloprobe, *names):
    return sloprobe.wait_for_metrics(lambda metrics: metrics.targets() == set(names), str(names))


def wait_for_health(sloprobe, healthy):
    return sloprobe.wait_for_metrics(
        lambda metrics: metrics.value("sloprobe_discovery_healthy") == healthy, "discovery health")


def listed(sloprobe, field):
    """The entries of `skipped` or `mistakes`, by name."""
    entries = sloprobe.get("/api/v1/targets", {"limit": 1, "days": 0}).json()[field]
    return {entry["name"]: entry for entry in entries}


def wait_until_listed(sloprobe, field, name):
    return sloprobe.process.wait_for(
        lambda: listed(sloprobe, field).get(name), f"{name} among {field}")


class Target:
    """One target of one sloprobe. Making it waits until it is tracked."""

    def __init__(self, sloprobe, name):
        self.name, self._sloprobe = name, sloprobe
        self._wait(lambda: self.value("sloprobe_target_info"), "to be tracked")

    def _wait(self, condition, what):
        try:
            return self._sloprobe.process.wait_for(condition, f"{self.name} {what}")
        except AssertionError as error:
            known = self._sloprobe.get("/api/v1/target", {"name": self.name})
            if known.status != 200:
                raise
            shown = ("state", "last_failure", "pods", "leader", "endpoints")
            raise AssertionError(error, {key: known.json().get(key) for key in shown}) from None

    def _metrics(self):
        return self._sloprobe.metrics(containing=f'target="{self.name}"')

    def value(self, series, **labels):
        return self._metrics().value(series, **labels)

    def by(self, label, series, **labels):
        """The values of a series, by one of its labels."""
        return {sample.labels[label]: sample.value
                for sample in self._metrics().all(series, **labels)}

    def details(self):
        return self._sloprobe.get("/api/v1/target", {"name": self.name}).json()

    def report(self):
        """Its availability since yesterday, restarts included."""
        reply = self._sloprobe.get("/api/v1/report", {"from": "1d", "target": self.name})
        return reply.json()["slos"][0]

    def reasons(self):
        """Why its probes have failed."""
        return set(self.by("reason", "sloprobe_probe_failures_total"))

    def wait_for(self, series, value, **labels):
        self._wait(lambda: self.value(series, **labels) == value, f"to have {series} {value}")

    def wait_for_details(self, condition):
        return self._wait(lambda: condition(details := self.details()) and details, "to change")

    def wait_for_pods(self, **counts):
        """Takes any of `wanted`, `passing` and `needed`."""
        self.wait_for_details(lambda details: counts.items() <= (details["pods"] or {}).items())

    def wait_for_probes(self, result, count=1):
        """Waits for `count` more."""
        def total():
            return self.value("sloprobe_probes_total", result=result) or 0
        wanted = total() + count
        self._wait(lambda: total() >= wanted, f"to have {count} more of {result}")

    def wait_for_failure(self, reason):
        """Waits for one more, and returns its error."""
        def total():
            return self.value("sloprobe_probe_failures_total", reason=reason) or 0
        before = total()
        self._wait(lambda: total() > before, f"to fail as {reason}")
        return self.details()["last_failure"]["error"]

    def wait_until_excluded(self, reason):
        self.wait_for_details(lambda details: reason in {
            window["reason"] for window in details["maintenance"]})
        self.wait_for("sloprobe_target_excluded", 1)

    def assert_nothing_spent(self):
        """It passes again, and has never failed."""
        self.wait_for_probes("success")
        self.assert_never_failed()

    def assert_never_failed(self):
        assert not self.reasons(), self.details()["failures"]
        assert self.value("sloprobe_slo_time_seconds_total", slo="availability", verdict="bad") == 0
