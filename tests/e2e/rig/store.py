"""A store, as the import and report commands see it."""

import datetime
import json

from rig.sloprobe import as_yaml, run_sloprobe

DAY = 86400


def rfc3339(seconds):
    moment = datetime.datetime.fromtimestamp(seconds, datetime.timezone.utc)
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ")


def csv_rows(target, start, count, step=60, down=()):
    """`down` holds the numbers of the rows that failed."""
    return "".join(f"{start + i * step},{target},{int(i not in down)}\n" for i in range(count))


class Store:
    """A folder with perhaps a sloprobe.yml, and the store in data/. It may be a server's."""

    def __init__(self, rig, config=None, folder=None):
        self.folder = folder or rig.subfolder("store")
        self.path = self.folder / "data"
        if config is not None:
            (self.folder / "sloprobe.yml").write_text(as_yaml(config))

    def run(self, *args, code=0):
        done = run_sloprobe(*args, cwd=self.folder)
        assert done.returncode == code, done.stdout + done.stderr
        return done

    def import_csv(self, rows, *args, code=0):
        (self.folder / "probes.csv").write_text("time,target,success\n" + rows)
        return self.run("import", "--csv=probes.csv", *args, code=code)

    def report(self, start, end, *args):
        """The SLOs by (target, slo)."""
        done = self.run("report", f"--from={start}", f"--to={end}", "--format=json", *args)
        return {(slo["target"], slo["slo"]): slo for slo in json.loads(done.stdout)["slos"]}

    def availability(self, target, start, end, *args):
        return self.report(start, end, *args)[target, "availability"]

    def files(self):
        return {path.name: path.read_bytes() for path in self.path.glob("*.db")}


def seconds_of(slo):
    return tuple(slo[f"{kind}_seconds"] for kind in ("good", "bad", "excluded", "unknown"))
