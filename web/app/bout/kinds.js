// Choosing a fighter, and asking for a bout.

/** @import { Gathering, Kind } from "protocol" */

import { playerForm } from "../account/name-form.js";
import { setup } from "../core/api.js";
import { select } from "../core/controls.js";
import { closeDialog, openDialog } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { capital } from "../core/text.js";
import { startWaiting } from "../hall/wait.js";

/** @param {Kind} [chosen] */
export function kindField(chosen = "warrior") {
  const options = setup.abilities.map(([kind, ability]) =>
    h(
      "label",
      h("input", { type: "radio", name: "kind", value: kind, checked: kind === chosen }),
      h("span", h("strong", capital(kind)), " ", h("small", capital(ability))),
    ),
  );
  return h("fieldset.options", h("legend", "Your fighter"), options);
}

/** @param {Gathering} [gathering] One to join, whose size is settled. */
export function offerBout(gathering) {
  /** @param {Record<string, string>} values */
  const start = async ({ kind, against, seats: typed }) => {
    const seats = gathering?.seats ?? Number(typed);
    const bots = gathering ? gathering.bots : against === "bots" ? seats - 1 : null;
    await startWaiting({
      melee: { kind: /** @type {Kind} */ (kind), seats, bots, private: against === "friends" },
    });
    closeDialog();
  };
  const size = h(
    "div.pair",
    select("Against", { name: "against" }, [
      ["bots", "Bots"],
      ["friends", "Friends"],
      ["anyone", "Anyone"],
    ]),
    select(
      "Fighters",
      { name: "seats" },
      ["2", "3", "4", "5", "6", "7", "8"].map((count) => [count, count]),
    ),
  );
  openDialog("Fight a bout", () =>
    playerForm({ name: "bout", label: "Fight" }, start, !gathering && size, kindField()),
  );
}
