// Whatever changes the store is an action. It is bound to what the user saw, and is sent under one retry key
// until it is answered. One that cannot be taken back asks first, with `sure` in forms.js.

import { Problem } from "./api.js";
import { h, randomHex, topmost } from "./dom.js";
import { tab } from "./storage.js";

// Milliseconds: longer than a double tap, and shorter than reading a question.
const STEADY = 500;
const [SLOW, PATIENCE, LONGEST_PAUSE] = [3000, 15_000, 8000];
// A server that is stopping says 503 once or twice. One that goes on saying it has a cause to tell.
const MOST_UNAVAILABLE = 4;

/** The actions that this tab has had no answer to, even before a reload. Each is {request, key, stopped}. */
export const unanswered = () => tab.get("unanswered", []);

function note(request, entry) {
  const others = unanswered().filter((each) => JSON.stringify(each.request) !== JSON.stringify(request));
  tab.set("unanswered", entry ? [...others, { request, ...entry }] : others);
}

function pause(milliseconds, signal) {
  const over = new AbortController();
  return new Promise((resolve) => {
    setTimeout(resolve, milliseconds);
    addEventListener("reached", resolve, { signal: over.signal });
    signal.addEventListener("abort", resolve, { signal: over.signal });
  }).then(() => over.abort());
}

/**
 * Calls `attempt(key, signal)` until the server answers. `saying` names the action, as in "the new duel".
 * `request` is JSON that tells it from any other: until it is answered, the same request has the same key.
 */
export async function act(saying, request, attempt) {
  const same = (each) => JSON.stringify(each.request) === JSON.stringify(request);
  const [key, stop] = [unanswered().find(same)?.key ?? randomHex(24), new AbortController()];
  const banner = h(
    ".sending",
    { role: "status" },
    h("span", `No answer yet to ${saying}. Still trying; it will count only once.`),
    h("button", { type: "button", onclick: () => stop.abort() }, "Stop trying"),
  );
  const warn = () => banner.parentNode === topmost() || topmost().append(banner);
  const slow = setInterval(warn, SLOW);
  note(request, { key });
  try {
    for (let tries = 1, unavailable = 0; !stop.signal.aborted; tries++) {
      try {
        const answer = await attempt(
          key,
          AbortSignal.any([stop.signal, AbortSignal.timeout(PATIENCE * tries)]),
        );
        note(request, null);
        return answer;
      } catch (error) {
        const lost = error.unreached || (error.status === 503 && ++unavailable < MOST_UNAVAILABLE);
        if (!lost) throw (note(request, error.status >= 500 && { key, stopped: true }), error);
      }
      warn();
      if (!stop.signal.aborted) await pause(Math.min(250 * 2 ** tries, LONGEST_PAUSE), stop.signal);
    }
    note(request, { key, stopped: true });
    throw new Error(
      `There was no answer to ${saying}, so it may or may not be stored. It is safe to send again.`,
    );
  } finally {
    clearInterval(slow);
    banner.remove();
  }
}

/**
 * For a dialog, which hides the board. `seen(work)` calls `work(step)` with the step at which it was opened.
 * If play has moved on, it is refused, `onmoved` redraws the dialog, and the next try is for the new step.
 */
export function boundTo(line, onmoved = () => {}) {
  async function seen(work) {
    try {
      return await work(seen.step);
    } catch (refusal) {
      if (refusal.kind !== "conflict" || line.head.step === seen.step) throw refusal;
      seen.step = line.head.step;
      onmoved();
      const news = `Play has moved on to step ${seen.step}: ${line.steps[seen.step].story.join(" ")}`;
      throw new Problem(refusal.status, `${news}\nNothing was done. Send it again if you still mean it.`);
    }
  }
  seen.step = line.head.step;
  return seen;
}

const settling = new WeakMap();

/** What is under the finger has changed. For a moment, whatever has the class `acts` takes no tap. */
export function steady(within = document) {
  for (const element of within.querySelectorAll(".acts")) {
    clearTimeout(settling.get(element));
    element.setAttribute("aria-disabled", true);
    settling.set(
      element,
      setTimeout(() => element.removeAttribute("aria-disabled"), STEADY),
    );
  }
}

// A click from the keyboard has no `detail`. Its control has the focus, so it was meant.
function swallowStrayTap(event) {
  if (!event.detail || !event.target.closest(".acts[aria-disabled] button")) return;
  event.preventDefault();
  event.stopPropagation();
}
addEventListener("click", swallowStrayTap, { capture: true });
