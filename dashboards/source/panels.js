// Builders of Grafana's JSON model. Each panel takes a title, a description, its width out of 24
// and its queries, and `field` says how values are shown.

const datasource = { type: "prometheus", uid: "${datasource}" };
const legend = { showLegend: true, displayMode: "list", placement: "bottom", calcs: [] };
const tooltip = { mode: "multi", sort: "desc" };
const refId = (index) => String.fromCharCode(65 + index);

function panel(type, { title, description, width }, targets, rest) {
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

// `series` maps each legend to its query.
const rangeQueries = (series) =>
  Object.entries(series).map(([legendFormat, expr]) => ({ expr, legendFormat, range: true }));

export function stat({ expr, name, field, ...common }) {
  return panel("stat", common, [{ expr, legendFormat: name, instant: true, range: false }], {
    fieldConfig: {
      defaults: { color: { mode: "fixed", fixedColor: "text" }, ...field },
      overrides: [],
    },
    options: {
      reduceOptions: { calcs: ["lastNotNull"], values: false },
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

export const stacked = { fillOpacity: 50, stacking: { mode: "normal" } };
export const withThresholds = { thresholdsStyle: { mode: "dashed" } };

export function graph({ series, field, style, ...common }) {
  const custom = { drawStyle: "line", lineWidth: 2, showPoints: "never", ...style };
  return panel("timeseries", common, rangeQueries(series), {
    fieldConfig: {
      defaults: { ...field, color: { mode: "palette-classic" }, custom },
      overrides: [],
    },
    options: { legend, tooltip },
  });
}

export function timeline({ series, field, ...common }) {
  return panel("state-timeline", common, rangeQueries(series), {
    fieldConfig: {
      defaults: { ...field, custom: { fillOpacity: 80, lineWidth: 0 } },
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

function override(name, field) {
  const properties = Object.entries(field).map(([id, value]) => ({ id, value }));
  return { matcher: { id: "byName", options: name }, properties };
}

export const colouredText = { "custom.cellOptions": { type: "color-text" } };
export const bar = {
  min: 0,
  "custom.cellOptions": { type: "gauge", mode: "basic", valueDisplayMode: "text" },
};

// One row for each set of labels. `labels` maps each label to its heading, and each of `columns`
// is {name, expr, field}. Rows rise by the column `sortBy`.
export function table({ labels, columns, sortBy, empty, ...common }) {
  const valueName = (index) => (columns.length === 1 ? "Value" : `Value #${refId(index)}`);
  const headings = [
    ...Object.entries(labels),
    ...columns.map(({ name }, i) => [valueName(i), name]),
  ];
  const link = {
    title: "Show this target",
    url:
      "/d/sloprobe-target?var-target=${__value.raw:percentencode}" +
      "&${datasource:queryparam}&${job:queryparam}&${__url_time_range}",
  };
  const queries = columns.map(({ expr }) => ({
    expr,
    format: "table",
    instant: true,
    range: false,
  }));
  return panel("table", common, queries, {
    transformations: [
      { id: "merge", options: {} },
      {
        id: "organize",
        options: {
          excludeByName: { Time: true },
          indexByName: Object.fromEntries(headings.map(([name], index) => [name, index])),
          renameByName: Object.fromEntries(headings),
        },
      },
    ],
    fieldConfig: {
      defaults: {
        noValue: empty,
        custom: { align: "auto", cellOptions: { type: "auto" }, filterable: true, inspect: false },
      },
      overrides: [
        ...(labels.target ? [override(labels.target, { links: [link] })] : []),
        ...columns.map(({ name, field }) => override(name, { noValue: "–", ...field })),
      ],
    },
    options: {
      frameIndex: 0,
      showHeader: true,
      cellHeight: "sm",
      sortBy: [{ displayName: sortBy, desc: false }],
    },
  });
}

// A choice among the values of the label `name` on `series`.
export function labelVariable(name, label, series, { multi }) {
  return {
    type: "query",
    name,
    label,
    datasource,
    query: `label_values(${series}, ${name})`,
    refresh: 2, // When the time range changes.
    sort: 1,
    multi,
    includeAll: multi,
    ...(multi && { allValue: ".*", current: { text: "All", value: "$__all" } }),
  };
}

export const labelFilter = { type: "adhoc", name: "labels", label: "Labels", datasource };

// Each of `rows` is [height, ...panels].
export function dashboard({ uid, title, description, from, variables, rows }) {
  const panels = [];
  let y = 0;
  for (const [h, ...row] of rows) {
    let x = 0;
    for (const each of row) {
      const { w } = each.gridPos;
      panels.push({ id: panels.length + 1, ...each, gridPos: { x, y, w, h } });
      x += w;
    }
    y += h;
  }
  const links = [
    {
      type: "dashboards",
      title: "sloprobe",
      tags: ["sloprobe"],
      asDropdown: false,
      includeVars: true,
      keepTime: true,
      targetBlank: false,
      icon: "dashboard",
      tooltip: "",
    },
  ];
  const source = {
    type: "datasource",
    name: "datasource",
    label: "Data source",
    query: "prometheus",
  };
  return {
    uid,
    title,
    description,
    tags: ["sloprobe"],
    schemaVersion: 39,
    editable: true,
    graphTooltip: 1, // A crosshair shared by all panels.
    refresh: "1m",
    time: { from, to: "now" },
    links,
    templating: { list: [source, ...variables] },
    panels,
  };
}
