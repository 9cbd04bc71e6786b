// Where the page is. Everything lies in the fragment, which a browser never sends.

import { Duel } from "./api.js";
import { candidates, drop } from "./keyring.js";

export const place = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
export const href = (parts) =>
  `#${new URLSearchParams(Object.entries(parts).filter(([, value]) => (value ?? "") !== ""))}`;
export const address = (parts) => new URL(href(parts), location.href).href;
export const visit = (parts) => void (location.hash = href(parts));

let pending;
/** Safari refuses more than a few of these a second, which a held arrow key would pass. */
export function note(parts, signal) {
  clearTimeout(pending);
  const from = location.hash;
  pending = setTimeout(
    () => signal.aborted || location.hash !== from || history.replaceState(null, "", href(parts)),
    120,
  );
}

/** The duel and its line, through the first key that opens it. */
export async function open(id, looking) {
  let refusal = new Error("This browser has no link to that duel.\nOpen the one that its referee gave you.");
  for (const key of candidates(id)) {
    const duel = new Duel(key, id, key.duel === null || key.seat === "referee" ? looking : null);
    try {
      return { duel, line: await duel.line() };
    } catch (error) {
      if (error.status === 401) drop(key.token);
      else if (error.status !== 403) throw error;
      if (key.duel === id) refusal = error;
    }
  }
  throw refusal;
}
