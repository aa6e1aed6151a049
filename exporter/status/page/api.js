// Asks sloprobe, and tells its answers from those of whatever stands in front of it.

// Why there is no answer. `kind` is one of:
//   refused  sloprobe finds fault with the parameter `field`
//   broken   sloprobe cannot answer, as when its store is unreadable or a shard is missing
//   locked   the reader has to sign in
//   lost     nothing answered, or something other than sloprobe did
export class Failure extends Error {
  constructor(kind, message = "", field = null) {
    super(message);
    this.kind = kind;
    this.field = field;
  }
}

// fetch() refuses an address with credentials, which a relative one would inherit.
const send = (path, options) =>
  fetch(new URL(path, location.origin + location.pathname), {
    cache: "no-store",
    redirect: "manual",
    ...options,
  });

async function failureOf(response) {
  const field = response.headers.get("Sloprobe-Error");
  if (field) {
    const kind = response.status < 500 ? "refused" : "broken";
    return new Failure(kind, (await response.text()).trim(), field);
  }
  if (response.status === 413) return new Failure("refused", "that is too much text to send");
  // A single sign-on proxy redirects to its form.
  const locked = [401, 403].includes(response.status) || response.type === "opaqueredirect";
  return new Failure(locked ? "locked" : "lost");
}

async function exchange(path, options, read) {
  try {
    const response = await send(path, options);
    const answer = response.ok && (await read(response));
    if (!answer) throw await failureOf(response);
    return answer;
  } catch (error) {
    throw error instanceof Failure ? error : new Failure("lost");
  }
}

// The functions below throw a Failure.
export const getJson = (route, query, signal) =>
  exchange(`api/v1/${route}?${new URLSearchParams(query)}`, { signal }, async (response) => {
    const data = await response.json();
    return data.now && (data.version || data.windows) && data;
  });

// For what the reader waits on. A peer that hangs can hold an answer up for ten seconds.
const patiently = () => ({ signal: AbortSignal.timeout(15000) });

export const checkReport = (query) =>
  exchange(`api/v1/report?${query}&check=true`, patiently(), ({ status }) => status === 204);

// Under the page's own referrer policy, some browsers would hide the Origin that sloprobe checks.
const writeWindow = (id, query, options) =>
  exchange(
    `api/v1/maintenance/${encodeURIComponent(id)}${query}`,
    { ...patiently(), referrerPolicy: "same-origin", ...options },
    async (response) => {
      const written = await response.json();
      return written.id === id && written;
    },
  );

export const declareWindow = (id, terms) =>
  writeWindow(id, "", {
    method: "PUT",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(terms),
  });

export const endWindow = (id) => writeWindow(id, "", { method: "DELETE" });

export const cancelWindow = (id) => writeWindow(id, "?cancel=true", { method: "DELETE" });

// A request hangs while the browser asks for a password. One without credentials never asks.
export const wantsPassword = (signal) =>
  send("healthz", { credentials: "omit", signal }).then(
    ({ status }) => status === 401,
    () => false,
  );

// The least answer of the fleet's list: its counts, and whether writes are on.
export const getCounts = (get) =>
  get("targets", { scope: "fleet", sort: "name", limit: 1, days: 0 });
