"""Reads Prometheus's text format."""

import collections
import re

Sample = collections.namedtuple("Sample", "name labels value")

_SAMPLE = re.compile(r"([a-zA-Z_:][\w:]*)(?:\{(.*)\})? (\S+)")
_LABEL = re.compile(r'(\w+)="((?:[^"\\]|\\.)*)"')


def _unescape(value):
    return re.sub(r"\\(.)", lambda match: "\n" if match[1] == "n" else match[1], value)


class Metrics:
    def __init__(self, text):
        self.text = text
        self.samples = []
        for line in text.split("\n"):
            if line and not line.startswith("#"):
                match = _SAMPLE.fullmatch(line)
                assert match, f"not a sample: {line!r}"
                labels = {key: _unescape(value) for key, value in _LABEL.findall(match[2] or "")}
                self.samples.append(Sample(match[1], labels, float(match[3])))

    def all(self, name, /, **labels):
        """The samples of `name` that have at least these labels."""
        return [sample for sample in self.samples
                if sample.name == name and labels.items() <= sample.labels.items()]

    def value(self, name, /, **labels):
        """The value of the one such sample, or None without one."""
        found = self.all(name, **labels)
        assert len(found) <= 1, f"several samples match: {found}"
        return found[0].value if found else None

    def sum(self, name, /, **labels):
        return sum(sample.value for sample in self.all(name, **labels))

    def targets(self):
        """The name of each target that has any series of its own."""
        return {sample.labels["target"] for sample in self.samples
                if "target" in sample.labels and sample.name != "sloprobe_target_misconfigured"}
