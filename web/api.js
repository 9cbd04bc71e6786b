// Requests to the server, and its live feed.

import { otherTokens } from "./keyring.js";
import { Line } from "./line.js";

const RETRIES = 3;
const HIDDEN_PAUSE = 15_000;
// The server sends something every 15 seconds, so this much silence is a dead connection.
const SILENCE = 40_000;

export class Problem extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export async function send(token, path, { query = {}, body, headers, signal } = {}) {
  const search = new URLSearchParams(
    Object.entries(query).filter(([, value]) => (value ?? "") !== ""),
  ).toString();
  const options = { signal, headers: { Authorization: `Bearer ${encodeURIComponent(token)}`, ...headers } };
  if (body !== undefined)
    Object.assign(options, { method: "POST", body: body instanceof Blob ? body : JSON.stringify(body) });
  if (body !== undefined && !(body instanceof Blob)) options.headers["Content-Type"] = "application/json";
  const response = await fetch(`api/${path}${search && "?"}${search}`, options).catch(() => {
    throw new Problem(0, "The server cannot be reached.");
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  throw new Problem(response.status, problem.detail ?? `The server answered ${response.status}.`);
}

export const call = async (...request) => (await send(...request)).json();

/** One duel, through one key. `looking` is the seat that it is seen from. */
export class Duel {
  constructor(key, id, looking) {
    this.key = key;
    this.id = id;
    this.seat = key.duel === null ? "referee" : key.seat;
    this.looking = looking || this.seat;
  }

  send(route, options) {
    return send(this.key.token, `duels/${encodeURIComponent(this.id)}${route && "/"}${route}`, options);
  }

  async call(route, options) {
    return (await this.send(route, options)).json();
  }

  get(route, query, signal) {
    return this.call(route, { query: { as: this.looking, ...query }, signal });
  }

  /** For what spans several lines. */
  across(route, query) {
    return this.call(route, { query, headers: { "Other-Tokens": otherTokens().join(",") } });
  }

  async line() {
    const head = await this.get("");
    this.id = head.id;
    const steps = async (from, to) =>
      (await this.get("steps", { from, to, limit: 1000, positions: true })).steps;
    return new Line({ steps, sheets: (at) => this.call("sheets", { query: { at } }) }, head);
  }

  /** A line whose answer is lost is sent again under the same key, so it lands once. */
  async submit(line, expect) {
    const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.call("inputs", { body: { lines: [line], key, expect } });
      } catch (error) {
        if (attempt > RETRIES || (error.status > 0 && error.status < 500)) throw error;
        await sleep(attempt * 400);
      }
    }
  }

  /** Hands `onsteps` every step after `last`, once each, until `signal` ends it or the key is refused. */
  async follow(last, { onsteps, onstate, signal }) {
    while (!signal.aborted) {
      const connection = new AbortController();
      let timer;
      // A browser allows six connections to a server, so a tab that nobody is looking at gives its up.
      const watch = () => (
        clearTimeout(timer),
        (timer = setTimeout(() => connection.abort(), document.hidden ? 2000 : SILENCE))
      );
      signal.addEventListener("abort", () => connection.abort(), { signal: connection.signal });
      document.addEventListener("visibilitychange", watch, { signal: connection.signal });
      try {
        watch();
        const options = {
          query: { as: this.looking, positions: true },
          headers: { "Last-Event-ID": last },
          signal: connection.signal,
        };
        const reader = (await this.send("feed", options)).body
          .pipeThrough(new TextDecoderStream())
          .getReader();
        onstate("live");
        for (let rest = "", chunk; !(chunk = await reader.read()).done; watch()) {
          const lines = (rest + chunk.value).split("\n");
          rest = lines.pop();
          const steps = lines
            .filter((each) => each.startsWith("data: "))
            .map((each) => JSON.parse(each.slice(6)));
          last = steps.at(-1)?.step ?? last;
          if (steps.length) onsteps(steps);
        }
      } catch (error) {
        if ([401, 403, 404].includes(error.status)) return onstate("refused", error);
      } finally {
        clearTimeout(timer);
        connection.abort();
      }
      if (!document.hidden && !signal.aborted) onstate("lost");
      for (let waited = 0; waited < (document.hidden ? HIDDEN_PAUSE : 1000); waited += 250) await sleep(250);
    }
  }
}
