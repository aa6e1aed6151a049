// The builder of tables.
import { isText, neutralWhenAbsent } from "./fields.js";
import { panel, refId, toText } from "./panels.js";
import { orNoFigure } from "./queries.js";

// The last two are the Prometheus operator's, and say nothing of a target.
const HIDDEN = ["Time", "sloprobe_process", "container", "endpoint"];

function override(id, options, field) {
  const properties = Object.entries(field).map(([name, value]) => ({ id: name, value }));
  return { matcher: { id, options }, properties };
}

// A link cannot name an ad hoc filter, but all variables include it.
const toTarget = {
  title: "Show this target",
  url: "/d/sloprobe-target?var-target=${__value.raw:percentencode}&${__all_variables}&${__url_time_range}",
};

export const targetColumn = {
  name: "Target",
  label: "target",
  field: { links: [toTarget], "custom.minWidth": 260 },
};

// A column of `columns` is {name, label} or {name, expr, field, absent}, and any other label
// follows in a column of its own. Rows rise by the column `sortBy`.
//
// Grafana joins the queries by the labels that all of them have, so one that lacked a cluster's
// row could lend that row another's figure. Each therefore answers for all of `rows`.
//
// `empty` is also shown while sloprobe is not scraped, so it must not claim that all is well.
export function table({ rows, columns, sortBy, empty, ...common }) {
  const figures = columns.filter(({ expr }) => expr);
  const sourceOf = (column) =>
    column.label ?? (figures.length > 1 ? `Value #${refId(figures.indexOf(column))}` : "Value");
  const byColumn = (value) =>
    Object.fromEntries(columns.map((column, index) => [sourceOf(column), value(column, index)]));
  const shown = ({ label, field, absent = "No data" }) =>
    label
      ? field
      : { ...neutralWhenAbsent(field, absent), "custom.cellOptions": { type: "color-text" } };

  const exprs = figures.map(({ expr }) => (rows ? orNoFigure(expr, rows) : expr));
  const queries = (figures.length > 0 ? exprs : [rows]).map((expr) => ({
    expr,
    format: "table",
    instant: true,
    range: false,
  }));
  const hidden = figures.length > 0 ? HIDDEN : [...HIDDEN, "Value"];
  const texts = figures.filter(({ field }) => isText(field)).map(sourceOf);

  return panel("table", common, queries, {
    transformations: [
      { id: "merge", options: {} },
      ...(texts.length > 0 ? [toText(texts)] : []),
      {
        id: "organize",
        options: {
          excludeByName: Object.fromEntries(hidden.map((name) => [name, true])),
          indexByName: byColumn((_, index) => index),
          renameByName: byColumn(({ name }) => name),
        },
      },
    ],
    fieldConfig: {
      defaults: {
        noValue: empty,
        custom: {
          align: "left",
          cellOptions: { type: "auto" },
          filterable: true,
          inspect: false,
          minWidth: 110,
        },
      },
      overrides: [
        // Or an empty cell would hold the text for an empty table.
        override("byType", "string", { noValue: "–" }),
        ...columns.filter(shown).map((column) => override("byName", column.name, shown(column))),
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
