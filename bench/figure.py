"""One line of the benchmark's table."""

import dataclasses


@dataclasses.dataclass
class Figure:
    work: str
    measured: str
    goal: str = ""
    met: bool = True

    def line(self) -> str:
        verdict = "" if not self.goal else "met" if self.met else "MISSED"
        return f"| {self.work} | {self.measured} | {self.goal} | {verdict} |"


HEADER = "| Work | Measured | Goal | |\n|---|---|---|---|"
