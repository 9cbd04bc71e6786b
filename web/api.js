// One request to the server. remote.js is for what is shown, and actions.js for what is stored.

export class Problem extends Error {
  constructor(status, detail, kind = "") {
    super(detail);
    Object.assign(this, { status, kind });
    // A proxy answers 502 or 504 for a server that is away.
    this.unreached = [0, 502, 504].includes(status);
  }
}

let away = false;

function unreached() {
  away = true;
  throw new Problem(0, "The server cannot be reached.");
}

/** The window is sent "reached" when the server answers again after a silence. */
export async function send(token, path, { query = {}, body, headers, signal } = {}) {
  const search = new URLSearchParams(
    Object.entries(query).filter(([, value]) => (value ?? "") !== ""),
  ).toString();
  const options = { signal, headers: { Authorization: `Bearer ${encodeURIComponent(token)}`, ...headers } };
  if (body !== undefined)
    Object.assign(options, { method: "POST", body: body instanceof Blob ? body : JSON.stringify(body) });
  if (body !== undefined && !(body instanceof Blob)) options.headers["Content-Type"] = "application/json";
  const response = await fetch(`api/${path}${search && "?"}${search}`, options).catch(unreached);
  if ([502, 504].includes(response.status)) unreached();
  if (away) ((away = false), dispatchEvent(new Event("reached")));
  if (response.ok) return response;
  const { detail, type, extendable } = await response.json().catch(() => ({}));
  const said = detail ?? `The server answered ${response.status}.`;
  throw Object.assign(new Problem(response.status, said, type?.split(":").at(-1)), { extendable });
}

export const call = async (...request) => (await send(...request)).json().catch(unreached);
