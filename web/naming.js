// The dialog that names and archives a duel.

import { fill, h } from "./dom.js";
import { ask, field, text, toggle } from "./forms.js";
import { remote } from "./remote.js";
import { familyOf } from "./tree.js";

/** Its fields wait for the present values, and only what the user changes is sent. */
export function nameDialog(duel, done) {
  const fields = h(".stack");
  let name, archived;

  function show(listing) {
    name = text({ maxlength: 60, value: listing.name ?? "" });
    archived = h("input", { type: "checkbox", checked: listing.archived });
    fill(
      fields,
      field("Name", name, "Commands take it in place of the id. Leave it empty for none."),
      toggle("Archived", archived, "Hidden from the list, and closed to play. Its links still show it."),
    );
    name.focus();
  }

  async function submit() {
    if (!now.value) return false;
    const typed = name.value.trim() || null;
    try {
      if (typed !== now.value.name) await duel.act("the name", "rename", { name: typed }, { keyed: false });
      if (archived.checked !== now.value.archived)
        await duel.act("the archiving", "archive", { archived: archived.checked }, { keyed: false });
    } finally {
      done();
    }
  }

  const listing = async (signal) => (await familyOf(duel, signal)).find((each) => each.id === duel.id);
  const now = remote("its name", listing, { show, quiet: true });
  ask("Name and archive", "Save", submit, fields, now.status);
  now.load();
}
