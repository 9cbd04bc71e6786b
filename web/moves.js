// A fighter's legal moves as buttons, grouped by whom they are aimed at.

import { fill, h } from "./dom.js";
import { button } from "./forms.js";
import { card, isCard } from "./pieces.js";

// With more moves than this, the next target is likely to be off the screen.
const SCREENFUL = 12;

/** `attack at Koll` gives `attack` and `Koll`. */
function aimed(move, names) {
  const [bare, ...rest] = move.split(" at ");
  const target = rest.join(" at ");
  return names.includes(target) ? { move, bare, target } : { move, bare: move, target: null };
}

const label = (bare) => bare.split(" ").map((word) => (isCard(word) ? card(word, "small") : `${word} `));

/** `onpoint` is told the help of the move that is pointed at. */
export function moveButtons(line, listed, onchoose, onpoint) {
  const moves = listed.map((move) => aimed(move, line.names));
  const targets = line.names.filter((name) => moves.some((each) => each.target === name));
  const [buttons, groups] = [new Map(), new Map()];

  function jump(target) {
    const go = () => {
      groups.get(target).scrollIntoView();
      groups.get(target).focus({ preventScroll: true });
    };
    return button(`at ${target}`, go, `link ${line.colour(target)}`);
  }

  function moveButton({ move, bare }) {
    const element = h(
      "button.move",
      { type: "button", "data-move": move, onclick: () => onchoose(move) },
      h("span.what", label(bare)),
      h("small.cost"),
      h("b.odds"),
      h("small.does"),
    );
    buttons.set(move, element);
    return element;
  }

  function group(target) {
    const members = moves.filter((each) => each.target === target);
    if (!members.length) return null;
    const short = members.every((each) => each.bare.length < 9);
    const grid = h(".moves", { class: short && "short" }, members.map(moveButton));
    if (target === null) return grid;
    const title = `at ${target}`;
    const others = moves.length > SCREENFUL && targets.filter((name) => name !== target).map(jump);
    const props = { class: line.colour(target), role: "group", "aria-label": title, tabindex: -1 };
    groups.set(target, h(".target", props, h("header", h("h3", title), others), grid));
    return groups.get(target);
  }

  return {
    // The few with no target, such as `pass`, come before the long lists.
    elements: [null, ...targets].map(group),
    explain({ move, cost, help }) {
      const element = buttons.get(move);
      if (!element) return;
      if (!element.querySelector(".card")) fill(element.querySelector(".cost"), cost);
      fill(element.querySelector(".does"), help);
      element.onpointerenter = element.onfocus = () => onpoint(help);
      element.title = help;
    },
    rate: (move, odds) => fill(buttons.get(move).querySelector(".odds"), odds),
  };
}
