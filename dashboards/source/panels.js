// Builders of Grafana's panels. Each takes a title, a description, its width out of 24 and its
// queries, and `field` says how values are shown.
import { between, isText, neutralWhenAbsent } from "./fields.js";

export const datasource = { type: "prometheus", uid: "${datasource}" };
const legend = { showLegend: true, displayMode: "list", placement: "bottom", calcs: [] };
const tooltip = { mode: "multi", sort: "desc" };
export const refId = (index) => String.fromCharCode(65 + index);

export function panel(type, { title, description, width }, targets, rest) {
  return {
    type,
    title,
    description,
    gridPos: { w: width },
    datasource,
    targets: targets.map((target, index) => ({ refId: refId(index), datasource, ...target })),
    ...rest,
  };
}

// Ends each name with the cluster's, so that like series of two clusters can be told apart.
export const placed = (name) => `${name} {{$place}}`;
export const eachPlaced = (series) =>
  Object.fromEntries(Object.entries(series).map(([name, expr]) => [placed(name), expr]));

export const toText = (fields) => ({
  id: "convertFieldType",
  options: {
    conversions: fields.map((targetField) => ({ targetField, destinationType: "string" })),
  },
});

export function stat({ expr, name, field, ...common }) {
  return panel("stat", common, [{ expr, legendFormat: name, instant: true, range: false }], {
    ...(isText(field) && { transformations: [toText(["Value"])] }),
    fieldConfig: { defaults: neutralWhenAbsent(field, "No data"), overrides: [] },
    options: {
      reduceOptions: {
        calcs: ["lastNotNull"],
        values: false,
        ...(isText(field) && { fields: "/^(?!Time$)/" }),
      },
      colorMode: "value",
      graphMode: "none",
      justifyMode: "auto",
      orientation: "auto",
      percentChangeColorMode: "standard",
      showPercentChange: false,
      textMode: name ? "value_and_name" : "value",
      wideLayout: true,
    },
  });
}

// `series` maps each legend to its query.
const rangeQueries = (series) =>
  Object.entries(series).map(([legendFormat, expr]) => ({ expr, legendFormat, range: true }));

export const stacked = { fillOpacity: 50, stacking: { mode: "normal" } };
export const stepped = { lineInterpolation: "stepAfter" };
export const withThresholds = { thresholdsStyle: { mode: "dashed" } };

// `empty` is also shown while sloprobe is not scraped, so it must not claim that all is well.
export function graph({ series, field, style, empty, ...common }) {
  const custom = { drawStyle: "line", lineWidth: 2, showPoints: "never", ...style };
  return panel("timeseries", common, rangeQueries(series), {
    fieldConfig: {
      defaults: { ...field, noValue: empty, color: { mode: "palette-classic" }, custom },
      overrides: [],
    },
    options: { legend, tooltip },
  });
}

// Grafana shows an empty timeline as an error. So if the time range has nothing of the selector
// `needs`, one grey row says `empty`.
export function timeline({ series, field, needs, empty = "No data", ...common }) {
  const note = `vector(-1) unless on () last_over_time(${needs}[$__range] @ end())`;
  const mappings = [...field.mappings, between(-1, -1, empty, "gray")];
  return panel("state-timeline", common, rangeQueries({ ...series, " ": note }), {
    fieldConfig: {
      defaults: { ...field, mappings, custom: { fillOpacity: 80, lineWidth: 0 } },
      overrides: [],
    },
    options: {
      legend: { ...legend, showLegend: false },
      tooltip: { mode: "single", sort: "none" },
      mergeValues: true,
      rowHeight: 0.8,
      showValue: "auto",
    },
  });
}
