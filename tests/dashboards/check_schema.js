// Type-checks the dashboards named by the arguments against Grafana's own schema, panel options
// included. Prints each mismatch, and exits with 1 if there is any.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

import ts from "typescript";

const PANEL_SCHEMAS = {
  stat: "stat/panelcfg/x/StatPanelCfg",
  table: "table/panelcfg/x/TablePanelCfg",
  timeseries: "timeseries/panelcfg/x/TimeSeriesPanelCfg",
  "state-timeline": "statetimeline/panelcfg/x/StateTimelinePanelCfg",
};

// The schema has enums where JSON has their strings.
const PRELUDE = `
  import type { Dashboard } from "@grafana/schema";
  type Json<T> = T extends string ? \`\${T}\` : T extends object ? { [K in keyof T]: Json<T[K]> } : T;
`;

function assertions(dashboard) {
  const fits = (value, type) => `(${JSON.stringify(value)}) satisfies Json<${type}>;`;
  const lines = [fits(dashboard, "Dashboard")];
  for (const { type, options, fieldConfig } of dashboard.panels) {
    const schema = `import("@grafana/schema/dist/esm/raw/composable/${PANEL_SCHEMAS[type]}_types.gen.js")`;
    lines.push(fits(options, `${schema}.Options`));
    if (fieldConfig.defaults.custom)
      lines.push(fits(fieldConfig.defaults.custom, `${schema}.FieldConfig`));
  }
  return lines;
}

const dashboards = process.argv.slice(2).map((path) => JSON.parse(readFileSync(path, "utf8")));
const text = [PRELUDE, ...dashboards.flatMap(assertions)].join("\n");

// The file exists only in memory, at a place from which node_modules is found.
const path = fileURLToPath(new URL("assertions.ts", import.meta.url));
const options = {
  strict: true,
  skipLibCheck: true,
  types: [],
  lib: ["lib.es2020.d.ts"],
  module: ts.ModuleKind.ESNext,
  moduleResolution: ts.ModuleResolutionKind.Node10,
};
const host = ts.createCompilerHost(options);
host.readFile = (name) => (name === path ? text : ts.sys.readFile(name));

const problems = ts.getPreEmitDiagnostics(ts.createProgram([path], options, host));
for (const { messageText } of problems)
  console.error(ts.flattenDiagnosticMessageText(messageText, "\n"));
process.exitCode = problems.length > 0 ? 1 : 0;
