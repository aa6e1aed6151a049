// Loads a view again and again, one request at a time, and gives up on one that hangs.
import { Failure, getJson, wantsPassword } from "./api.js";

const REFRESH_MS = 5000;
// A hidden tab goes on, since its title is still seen.
const HIDDEN_REFRESH_MS = 30000;
const PATIENCE_MS = 8000;
const PASSWORD_CHECK_MS = 2000;
// How long the browser's password dialog may stay open, and the pause before it opens again.
const SIGN_IN_MS = 120000;

function pauseAfter(failure) {
  if (failure?.kind === "locked") return SIGN_IN_MS;
  return document.hidden ? HIDDEN_REFRESH_MS : REFRESH_MS;
}

// `load` takes a function like getJson. Returns a function that drops any request under way, and
// loads after a delay.
export function poller({ load, onData, onFailure }) {
  let inFlight = null;
  let timer = null;

  async function giveUp(request) {
    const locked = await wantsPassword(AbortSignal.timeout(PASSWORD_CHECK_MS));
    if (request !== inFlight) return;
    if (!locked) return request.abort();
    onFailure(new Failure("locked"));
    timer = setTimeout(() => request.abort(), SIGN_IN_MS);
  }

  async function poll() {
    const request = (inFlight = new AbortController());
    timer = setTimeout(() => giveUp(request), PATIENCE_MS);
    const { data, failure } = await load((route, query) =>
      getJson(route, query, request.signal),
    ).then(
      (loaded) => ({ data: loaded }),
      (error) => ({ failure: error }),
    );
    if (request !== inFlight) return;
    pollAfter(pauseAfter(failure));
    if (failure) onFailure(failure);
    else onData(data);
  }

  function pollAfter(delay) {
    clearTimeout(timer);
    inFlight?.abort();
    inFlight = null;
    timer = setTimeout(poll, delay);
  }

  return pollAfter;
}
