// What an html export holds: its records, what was worked out from them at export, and a checksum of the two.

import { check, failure } from "./check.js";
import { sha256Slowly } from "./hash.js";
import { Fault } from "./rows.js";

const PARTS = ["records", "duel", "checksum"];

export const isPage = (text) => /^\s*</.test(text);
export const partsOfThisPage = () => PARTS.map((id) => document.getElementById(id)?.textContent);

/** The page is only searched as text, so nothing in it runs. */
export function partsIn(text) {
  return PARTS.map((id) => {
    const opening = `<script type="text/plain" id="${id}">`;
    const start = text.indexOf(opening) + opening.length;
    const end = text.indexOf("</script>", start);
    if (start < opening.length || end < 0 || text.includes(opening, start)) return undefined;
    return text.slice(start, end).replaceAll("\r\n", "\n");
  });
}

export async function checkParts([records, duel, checksum], pause) {
  if (records === undefined)
    return failure(
      new Fault("This page has no records. It is cut short, or is no html export, or an older one."),
    );
  if (duel === undefined || !checksum) return failure(new Fault("This html export is cut short or damaged."));
  const result = await check(records, "", (share) => pause(0.7 * share));
  if (result.verdict === "failed") return result;
  if ((await sha256Slowly(records + duel, (share) => pause(0.7 + 0.3 * share))) === checksum) return result;
  return failure(
    new Fault("This html export was changed or damaged after it was made: its checksum is wrong."),
  );
}
