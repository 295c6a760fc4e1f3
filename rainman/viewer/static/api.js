// Talking to the server. The token lives in this tab's session storage: a cookie would also be
// sent to every other port of this machine.

const RETRY_MS = 1000;

export class Refusal extends Error {
  /** @param {string} message @param {number} status */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** Trade the key in the address for the token, and take it out of the address bar. */
export async function enter() {
  const key = location.hash.slice(1);
  if (!key) return;
  history.replaceState(history.state, "", location.pathname);
  const response = await fetch("/enter", { method: "POST", headers: { "X-Key": key } });
  if (response.ok) sessionStorage.setItem("token", (await response.json()).token);
}

/** @param {string} route @param {RequestInit} options */
async function request(route, options) {
  const headers = { Authorization: `Bearer ${sessionStorage.getItem("token")}` };
  const response = await fetch(`/api/${route}`, { ...options, headers }).catch(() => {
    throw new Refusal("rainman graph is not running", 0);
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({ error: response.statusText }));
  throw new Refusal(error, response.status);
}

/** @param {string} route @param {object} given */
async function post(route, given) {
  return (await request(route, { method: "POST", body: JSON.stringify(given) })).json();
}

/** @type {<R extends keyof Answers>(route: R, given: object) => Promise<Answers[R]>} */
export const ask = post;

/** @type {(action: string, given: object) => Promise<Changed>} */
export const change = post;

/**
 * Follow the server's events. EventSource cannot send the token, so this reads the stream itself.
 * A hidden tab lets go, because a browser allows only six connections to a server.
 * @param {() => void} onChange
 * @param {(status: "live" | "stopped" | "locked") => void} onStatus
 */
export async function follow(onChange, onStatus) {
  for (;;) {
    const stop = new AbortController();
    const { signal } = stop;
    document.addEventListener("visibilitychange", () => stop.abort(), { signal });
    try {
      if (!document.hidden) {
        const reader = (await request("events", { signal })).body?.getReader();
        onStatus("live");
        while (reader && !(await reader.read()).done) onChange();
      }
    } catch (error) {
      if (error instanceof Refusal && error.status === 401) return onStatus("locked");
      if (!signal.aborted) onStatus("stopped");
    }
    if (!signal.aborted) await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    stop.abort();
  }
}
