// Dice, cards, bars and counters.

import { h, svg, times } from "./dom.js";

const SUITS = { h: "♥", s: "♠", c: "♣", d: "♦" };
const SUIT_NAMES = { h: "hearts", s: "spades", c: "clubs", d: "diamonds" };
const SUIT_SHAPES = {
  h: "M12 22C5 16 1.5 12 1.5 7.800A5.3 5.3 0 0 1 12 6.500a5.3 5.3 0 0 1 10.5 1.300C22.5 12 19 16 12 22z",
  d: "M12 1l9 11-9 11-9-11z",
  s: "M12 1c6 6 10 9 10 13a4.8 4.8 0 0 1-8.6 2.800L15 23H9l1.6-6.200A4.8 4.8 0 0 1 2 14C2 10 6 7 12 1z",
  c: "M8.2 9.200a5 5 0 1 1 7.6 0 5 5 0 1 1-2.4 7.600L15 23H9l1.6-6.200a5 5 0 1 1-2.4-7.600z",
};

export const isCard = (text) => /^(10|[2-9AJQK])[hscd]$/.test(text);

/** Anything that is no card's name is a card face down. */
export function card(name, state = "") {
  if (!isCard(name))
    return h("span.card.down", { class: state, role: "img", "aria-label": "a card face down" });
  const [rank, suit] = [name.slice(0, -1), name.at(-1)];
  const label = `${rank === "A" ? "ace" : rank} of ${SUIT_NAMES[suit]}`;
  return h(
    "span.card",
    { class: `suit-${suit} ${state}`, role: "img", "aria-label": label, title: rank + SUITS[suit] },
    h("b", rank),
    svg("svg", { viewBox: "0 0 24 24" }, svg("path", { d: SUIT_SHAPES[suit] })),
  );
}

const SPOTS = [[4], [0, 8], [0, 4, 8], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];
const OUTLINES = {
  4: "M20 3 39 36H1z",
  8: "M20 0 39 20 20 40 1 20z",
  10: "M20 1 39 22 20 39 1 22z",
  12: "M20 1 39 15 32 38H8L1 15z",
  20: "M20 1 37 10.500v19L20 39 3 29.500v-19z",
};

export function die(face, sides) {
  const outline = OUTLINES[sides]
    ? svg("path.body", { d: OUTLINES[sides] })
    : svg("rect.body", { x: 3, y: 3, width: 34, height: 34, rx: 7 });
  const spot = (place) =>
    svg("circle", { cx: 11.5 + (place % 3) * 8.5, cy: 11.5 + Math.floor(place / 3) * 8.5, r: 3 });
  const shown =
    sides === 6 ? SPOTS[face - 1]?.map(spot) : svg("text", { x: 20, y: sides === 4 ? 31 : 26 }, String(face));
  return svg(
    "svg.die",
    { viewBox: "0 0 40 40", role: "img", "aria-label": `${face} on a d${sides}` },
    outline,
    shown,
  );
}

/** `was` is the value a step ago: what has just been lost shows pale. */
export function bar(label, value, most, was = value, note = "") {
  const share = (amount) => Math.max(0, Math.min(1, amount / (most || 1)));
  const meter = {
    role: "meter",
    "aria-label": label,
    "aria-valuemin": 0,
    // A referee may raise a value above the sheet's.
    "aria-valuemax": Math.max(most, value),
    "aria-valuenow": value,
    "aria-valuetext": `${value} of ${most}`,
  };
  return h(
    ".gauge",
    h("span.label", label, note && h("small", note)),
    h("span.amount", h("b", value), h("small", ` / ${most}`)),
    h("span.bar", {
      ...meter,
      vars: { now: share(value), was: share(was), cells: most > 40 ? 1 : most || 1 },
    }),
  );
}

export function counters(label, value, most) {
  const count = Math.max(most, value);
  const pips = count > 16 ? [] : times(count, (index) => h("i", { class: index < value && "full" }));
  return h(
    ".counters",
    h("span.label", label),
    h("span.pips", { "aria-hidden": "true" }, pips),
    h("span.amount", h("b", value)),
  );
}

export const chip = (text, kind = "", ...more) => h("span.chip", { class: kind }, more, text);
export const chips = (...all) => h(".chips", all);
