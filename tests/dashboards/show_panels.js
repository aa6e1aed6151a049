// Says what panels show. Each line of input is {panel, answers, variables}, and each line of output
// is {values}, {rows} or, for a panel with nothing to draw, {message}.
import { createInterface } from "node:readline";

import { toFrames } from "./frames.js";
import grafana from "./grafana.js";

const theme = grafana.createTheme();
const timeZone = "utc";

const COLOURS = ["blue", "dark-red", "gray", "green", "orange", "red", "text", "yellow"];
const hex = (colour) => grafana.colorManipulator.asHexString(colour).toLowerCase();
const nameOfColour = (colour) =>
  COLOURS.find((name) => hex(theme.visualization.getColorByName(name)) === hex(colour)) ?? colour;

const seen = (display, coloured) => ({
  text: grafana.formattedValueToString(display),
  colour: coloured ? nameOfColour(display.color) : "text",
});
const tidy = (name = "") => name.trim().replace(/\s+/g, " ");
const emptyMessage = (panel) => ({ message: panel.fieldConfig.defaults.noValue ?? "No data" });

function showStat({ fieldConfig, options }, data, replaceVariables) {
  const { reduceOptions, textMode } = options;
  const values = grafana
    .getFieldDisplayValues({ data, fieldConfig, reduceOptions, replaceVariables, theme, timeZone })
    .map(({ display }) => ({
      name: textMode === "value" ? "" : tidy(display.title),
      ...seen(display, true),
    }));
  return { values };
}

function showTable(panel, frames) {
  if (frames.length > 1) throw new Error("the table's queries did not merge");
  const [merged] = frames;
  if (!merged?.length) return emptyMessage(panel);
  const headings = merged.fields.map((field) => grafana.getFieldDisplayName(field, merged));
  const sortedBy = merged.fields[headings.indexOf(panel.options.sortBy[0].displayName)];
  const compare = (a, b) =>
    (sortedBy.values[a] > sortedBy.values[b]) - (sortedBy.values[a] < sortedBy.values[b]);
  const cell = (field, row) => ({
    ...seen(
      field.display(field.values[row]),
      field.config.custom?.cellOptions?.type === "color-text",
    ),
    link: field.getLinks({ valueRowIndex: row })[0]?.href,
  });
  const rows = [...sortedBy.values.keys()]
    .sort(compare)
    .map((row) => Object.fromEntries(merged.fields.map((f, i) => [headings[i], cell(f, row)])));
  return { rows };
}

// The last point of each series. A graph's colours only tell its lines apart.
function showSeries(panel, frames) {
  const isTimeline = panel.type === "state-timeline";
  const values = frames
    .filter(({ length }) => length > 0)
    .map((frame) => {
      const [, field] = frame.fields;
      const name = tidy(grafana.getFieldDisplayName(field, frame, frames));
      return { name, ...seen(field.display(field.values.at(-1)), isTimeline) };
    });
  if (values.length > 0) return { values };
  // What Grafana 10 and 11 make of an empty answer.
  return isTimeline ? { message: "Data does not have a time field" } : emptyMessage(panel);
}

const SHOW = {
  stat: showStat,
  table: showTable,
  timeseries: showSeries,
  "state-timeline": showSeries,
};

// Fills in a link: the cell's value, and the variables that are given.
const replacer = (variables) => (text, scoped) =>
  text.replace(/\$\{([\w.]+)(?::(\w+))?\}/g, (whole, name, format) => {
    const { field, rowIndex } = scoped.__dataContext.value;
    const value = name === "__value.raw" ? field.values[rowIndex] : (variables[name] ?? whole);
    return format === "percentencode" ? encodeURIComponent(value) : value;
  });

async function show({ panel, answers, variables }) {
  const { targets, transformations = [], fieldConfig } = panel;
  const replaceVariables = replacer(variables);
  const data = await new Promise((next, error) =>
    grafana
      .transformDataFrame(transformations, toFrames(targets, answers))
      .subscribe({ next, error }),
  );
  const frames = grafana.applyFieldOverrides({
    data,
    fieldConfig,
    replaceVariables,
    theme,
    timeZone,
  });
  return SHOW[panel.type](panel, frames, replaceVariables);
}

for await (const line of createInterface({ input: process.stdin })) {
  const shown = await show(JSON.parse(line)).catch(({ stack }) => ({ error: stack }));
  console.log(JSON.stringify(shown));
}
