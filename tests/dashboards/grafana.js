// Grafana's own @grafana/data, set up as Grafana's application would.
import { createRequire } from "node:module";

// The library reads these of a browser as it loads.
globalThis.window = { location: { origin: "http://grafana.test" } };
globalThis.navigator ??= { languages: ["en-US"] };

// Its ES modules need a bundler. Its CommonJS requires one ES module, which Node 18 can only import.
const require = createRequire(import.meta.url);
const exports = await import("d3-interpolate");
require.cache[require.resolve("d3-interpolate")] = { exports, loaded: true };
const grafana = require("@grafana/data");

grafana.standardTransformersRegistry.setInit(() =>
  Object.values(grafana.standardTransformers)
    .filter(({ id }, index, all) => all.findIndex((other) => other.id === id) === index)
    .map((transformation) => ({ id: transformation.id, transformation })),
);

// The options that decide a value's text, colour and link. Their editors are not in the library.
const OPTIONS = "color decimals links mappings max min noValue thresholds unit".split(" ");
grafana.standardFieldConfigEditorRegistry.setInit(() =>
  [...OPTIONS, "custom.cellOptions"].map((id) => ({
    id,
    path: id,
    process: grafana.identityOverrideProcessor,
    shouldApply: ({ type }) => type !== "time",
  })),
);

export default grafana;
