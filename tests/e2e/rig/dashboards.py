"""The dashboards as committed."""

import json

from rig.process import REPOSITORY

PATHS = sorted((REPOSITORY / "dashboards").glob("*.json"))
DASHBOARDS = {path.stem: json.loads(path.read_text()) for path in PATHS}
