// The server's JSON calls. Paths are relative, so a proxy may mount the UI under any prefix.

export class ApiError extends Error {
  /** `status` is 0 if the server did not answer. */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

async function call(path, options) {
  let response;
  try {
    response = await fetch(`api/${path}`, options);
  } catch {
    throw new ApiError(0, "The server does not answer.");
  }
  if (response.ok) return response.json();
  if (response.status === 401 && path !== "sign-in") dispatchEvent(new Event("signedout"));
  const body = await response.json().catch(() => ({}));
  throw new ApiError(response.status, body.error ?? `${response.status} ${response.statusText}`);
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
