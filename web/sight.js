// In one column the board and the question seldom both fit on the screen. This keeps what matters in sight.

import { fill, h } from "./dom.js";
import { sentence } from "./story.js";

const oneColumn = () => matchMedia("(max-width: 900px)").matches;

export function sight(panel) {
  let [wanted, leftAt] = [null, null];

  function scroll() {
    if (!oneColumn()) return;
    const style = getComputedStyle(document.documentElement);
    const [above, below] = [style.scrollPaddingTop, style.scrollPaddingBottom].map(Number.parseFloat);
    const toTop = panel.getBoundingClientRect().top - above;
    scrollBy(
      0,
      wanted ? Math.min(toTop, wanted.getBoundingClientRect().bottom + below - innerHeight) : -scrollY,
    );
    leftAt = scrollY;
  }

  return {
    /** Show the panel down to `last`, with as much of the board as there is room for; with none, the board. */
    bring(last) {
      [wanted, panel.scrollTop] = [last, 0];
      scroll();
    },
    /** Costs and chances come later, and take room. They stay in sight unless the reader has moved on. */
    growing(change) {
      const stayed = scrollY === leftAt;
      change();
      if (stayed && !wanted?.hidden) scroll();
    },
  };
}

/** Repeats the board's caption at the top of the screen, once that has scrolled away. */
export function ticker(caption, signal) {
  const told = h("p");
  const element = h(".ticker", { "aria-hidden": "true" }, told);
  const place = () => element.classList.toggle("needed", caption.getBoundingClientRect().top < 0);
  addEventListener("scroll", place, { passive: true, signal });
  return {
    element,
    /** `step` is null for nothing. */
    show(step) {
      element.hidden = !step;
      fill(
        told,
        step?.story.map((text) => [sentence(text), " "]),
      );
    },
  };
}
