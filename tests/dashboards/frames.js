// Prometheus's answers as data frames, in the shapes that Grafana's Prometheus data source gives.

const toNumber = (text) => Number(text.replace("Inf", "Infinity"));
const samplesOf = (series) => series.values ?? [series.value];

const frame = (refId, fields) => ({
  refId,
  length: fields[0]?.values.length ?? 0,
  fields: fields.map((field) => ({ config: {}, ...field })),
});

const sampleFields = (samples, value) => [
  { name: "Time", type: "time", values: samples.map(([at]) => at * 1000) },
  { type: "number", values: samples.map(([, text]) => toNumber(text)), ...value },
];

// A frame for each series. A label that a series lacks leaves its place in the legend empty.
function seriesFrames({ refId, legendFormat = "" }, answer) {
  if (answer.length === 0) return [frame(refId, [])];
  return answer.map((series) => {
    const labels = series.metric;
    const legend = legendFormat.replace(/\{\{\s*(.+?)\s*\}\}/g, (_, name) => labels[name] ?? "");
    const config = legend ? { displayNameFromDS: legend } : {};
    const value = { name: labels.__name__ ?? "Value", labels, config };
    return frame(refId, sampleFields(samplesOf(series), value));
  });
}

// One frame, with a column for each label of any series.
function tableFrame({ refId }, answer, alone) {
  if (alone && answer.length === 0) return frame(refId, []);
  const names = new Set(answer.flatMap(({ metric }) => Object.keys(metric).sort()));
  const labels = [...names].map((name) => ({
    name,
    type: "string",
    values: answer.map(({ metric }) => metric[name] ?? ""),
  }));
  const name = alone ? "Value" : `Value #${refId}`;
  const [time, value] = sampleFields(answer.flatMap(samplesOf), { name });
  return frame(refId, [time, ...labels, value]);
}

// `answers` has the `result` of each of `queries`.
export const toFrames = (queries, answers) =>
  queries.flatMap((query, index) =>
    query.format === "table"
      ? [tableFrame(query, answers[index], queries.length === 1)]
      : seriesFrames(query, answers[index]),
  );
