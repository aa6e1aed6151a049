// Writes the dashboards' JSON into the folder named by the first argument.
import { writeFileSync } from "node:fs";
import { join } from "node:path";

import fleet from "./fleet.js";
import self from "./self.js";
import target from "./target.js";

for (const dashboard of [fleet, target, self]) {
  const path = join(process.argv[2], `${dashboard.uid}.json`);
  writeFileSync(path, `${JSON.stringify(dashboard, null, 2)}\n`);
}
