// The server's JSON calls. Paths are relative, so a proxy may mount the UI under any prefix.

export class ApiError extends Error {
  /** `status` is 0 if the server did not answer. */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

let askForSignIn;
let latestSignIn; // A promise, pending while the user is being asked.

/** `ask` gives a promise of a new sign-in. Calls that the server refused are then sent again. */
export function whenSignedOut(ask) {
  askForSignIn = ask;
}

async function send(path, options) {
  let response;
  try {
    response = await fetch(`api/${path}`, options);
  } catch {
    throw new ApiError(0, "The server does not answer.");
  }
  if (response.ok) return response.json();
  const body = await response.json().catch(() => ({}));
  throw new ApiError(response.status, body.error ?? `${response.status} ${response.statusText}`);
}

async function call(path, options) {
  if (path === "sign-in" || !askForSignIn) return send(path, options);
  for (;;) {
    const used = latestSignIn;
    await used;
    try {
      return await send(path, options);
    } catch (error) {
      if (error.status !== 401) throw error;
      // A refusal that arrives late says nothing about a newer sign-in.
      if (latestSignIn === used) latestSignIn = askForSignIn();
    }
  }
}

export function get(path, parameters = {}) {
  return call(`${path}?${new URLSearchParams(parameters)}`);
}

export function post(path, body = {}, keepalive = false) {
  const headers = { "Content-Type": "application/json" };
  return call(path, { method: "POST", headers, keepalive, body: JSON.stringify(body) });
}

export function isActive(query) {
  return query.state === "queued" || query.state === "running";
}

/** Follows a started statement to its end, updating `result` and calling `onchange` on the way. */
export async function follow(result, onchange) {
  // A statement that gives rows would wait for a page that has gone. A write is left to finish.
  const abandon = () => result.rowCount > 0 && post("result/cancel", { id: result.id }, true);
  addEventListener("pagehide", abandon);
  try {
    do {
      Object.assign(result, await get("result", { id: result.id }));
      if (isActive(result)) onchange();
    } while (isActive(result));
  } finally {
    removeEventListener("pagehide", abandon);
  }
  if (result.columns) Object.assign(result, await get("result/rows", { id: result.id }));
  onchange();
}
