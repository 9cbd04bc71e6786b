// The tokens that this browser has been given. One that came in a link is also noted for its tab alone,
// so that two tabs can sit in two seats.

const MOST_SENT = 99;
// Stands in where the browser refuses storage.
const memory = new Map();

function read(storage, key, otherwise) {
  try {
    return JSON.parse(window[storage].getItem(`duellog:${key}`)) ?? otherwise;
  } catch {
    return memory.get(key) ?? otherwise;
  }
}

function write(storage, key, value) {
  try {
    window[storage].setItem(`duellog:${key}`, JSON.stringify(value));
  } catch {
    memory.set(key, value);
  }
}

/** Each is {duel, seat, token}, newest first. The owner's has no duel. */
export const keys = () => read("localStorage", "keys", []);
export const ownersKey = () => keys().find((key) => key.duel === null);
export const keyFor = (duel, seat) => keys().find((key) => key.duel === duel && key.seat === seat);
export const otherTokens = () =>
  keys()
    .slice(0, MOST_SENT)
    .map((key) => key.token);

export function keep(key) {
  write("localStorage", "keys", [
    key,
    ...keys().filter((old) => old.duel !== key.duel || old.seat !== key.seat),
  ]);
}

export function keepLinks(duel, links) {
  for (const [seat, { token }] of Object.entries(links)) keep({ duel, seat, token });
}

export function drop(token) {
  write(
    "localStorage",
    "keys",
    keys().filter((key) => key.token !== token),
  );
  if (seated()?.token === token) sit(null);
}

export const seated = () => read("sessionStorage", "seat", null);
export const sit = (key) => write("sessionStorage", "seat", key);

export function forgetAll() {
  write("localStorage", "keys", []);
  sit(null);
}

/** The keys that may open a duel, best first. A referee's also opens the forks that a referee made. */
export function candidates(duel) {
  const rank = (key) => (key.seat === "referee" ? 0 : key.seat === "spectator" ? 2 : 1);
  const its = keys()
    .filter((key) => key.duel === duel)
    .sort((a, b) => rank(a) - rank(b));
  const referees = keys().filter((key) => key.seat === "referee" && key.duel !== duel);
  return [seated()?.duel === duel && seated(), ownersKey(), ...its, ...referees].filter(Boolean);
}
