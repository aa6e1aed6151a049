// Builders of a dashboard and its variables.
import { datasource } from "./panels.js";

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

export const labelFilter = (name) => ({ type: "adhoc", name, label: "Labels", datasource });

// A legend can only show a label that it names, and clusters may differ by any.
export const placeVariable = {
  type: "textbox",
  name: "place",
  label: "Label that names a cluster",
  query: "cluster",
  current: { text: "cluster", value: "cluster" },
};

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
