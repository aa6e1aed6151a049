// Asks sloprobe, and tells its answers from those of whatever stands in front of it.

// Why there is no answer. `kind` is one of:
//   refused  sloprobe finds fault with the parameter `field`
//   broken   sloprobe cannot answer, as when its store is unreadable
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
  // A single sign-on proxy redirects to its form.
  const locked = [401, 403].includes(response.status) || response.type === "opaqueredirect";
  return new Failure(locked ? "locked" : "lost");
}

async function exchange(path, signal, read) {
  try {
    const response = await send(path, { signal });
    const answer = response.ok && (await read(response));
    if (!answer) throw await failureOf(response);
    return answer;
  } catch (error) {
    throw error instanceof Failure ? error : new Failure("lost");
  }
}

// These two throw a Failure.
export const getJson = (route, query, signal) =>
  exchange(`api/v1/${route}?${new URLSearchParams(query)}`, signal, async (response) => {
    const data = await response.json();
    return data.now && data.version && data;
  });

export const checkReport = (query, signal) =>
  exchange(`api/v1/report?${query}&check=true`, signal, ({ status }) => status === 204);

// A request hangs while the browser asks for a password. One without credentials never asks.
export const wantsPassword = (signal) =>
  send("healthz", { credentials: "omit", signal }).then(
    ({ status }) => status === 401,
    () => false,
  );
