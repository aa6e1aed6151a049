// What only an SLO on requests has: what it counts, and how the reading of Prometheus goes.
import { card, quiet, tag } from "./cards.js";
import { html } from "./dom.js";
import * as format from "./format.js";
import { shareBar } from "./slo.js";

const PROBLEMS = {
  unavailable: "Prometheus cannot be read",
  partial: "Prometheus answers only in part",
  refused: "Prometheus refuses the query",
  limit: "Past a limit",
  no_series: "No series matches",
};

export const problemText = ({ reason }) => PROBLEMS[reason] ?? "Not read";

const isFilling = ({ filled }) => filled < 1;

export const requestFacts = ({ requests }) =>
  requests && [
    html("span", {}, requests.estimated ? "Estimated" : "Counted", " from Prometheus"),
    isFilling(requests) &&
      html("span", { class: "short" }, `${format.percent(requests.filled, 0)} of its past read`),
  ];

function queries({ total, bad, good, ratio_only: ratioOnly }) {
  const kind = ratioOnly ? "share" : "requests";
  return [
    ["All requests", total],
    [`Bad ${kind}`, bad],
    [`Good ${kind}`, good],
  ]
    .filter(([, text]) => text)
    .map(([name, text]) => [html("dt", {}, name), html("dd", {}, html("code", {}, text))]);
}

function exactness({ estimated, ratio_only: ratioOnly }) {
  if (!estimated) return "Counted exactly, sample by sample.";
  return [
    tag("estimated"),
    " Prometheus evaluates this for each minute. ",
    ratioOnly && "It gives no counts, so all minutes weigh the same.",
  ];
}

const fillProgress = ({ filled }) => [
  quiet("Its past is being read, newest first. Until then the figures cover part of the window."),
  shareBar(filled, format.percent(filled, 0)),
];

export function countedCard({ name, requests }) {
  if (!requests) return null;
  const siblings = `./?${new URLSearchParams({ search: `${requests.name}/` })}`;
  return card(
    "What is counted",
    html("dl", { class: "queries" }, queries(requests)),
    name !== requests.name &&
      quiet(
        "Only the series of ",
        html("bdi", {}, name.slice(requests.name.length + 1)),
        " count here. ",
        html("a", { href: siblings }, "All of ", html("bdi", {}, requests.name)),
      ),
    quiet(exactness(requests)),
    isFilling(requests) && fillProgress(requests),
  );
}
