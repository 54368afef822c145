// A link to send to friends.

/** @import { Gateways } from "protocol" */

import { api } from "../core/api.js";
import { button, inputOf } from "../core/controls.js";
import { openDialog } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { coalesced } from "../core/redraw.js";
import { ROOT } from "../core/router.js";
import { ask } from "../core/session.js";
import { toast } from "../core/toasts.js";
import { unwrap } from "../core/variants.js";

/** @type {Gateways | undefined} */
let gateways;
const findGateways = coalesced(async () => {
  gateways = unwrap(await ask({ access: "gateways" }), "access", "gateways");
});

/** @param {string} link */
async function copy(link) {
  // The clipboard's own interface is only for HTTPS.
  /** @type {HTMLInputElement | null} */ (document.querySelector(".share input"))?.select();
  const isCopied = await (navigator.clipboard?.writeText(link).then(
    () => true,
    () => false,
  ) ?? document.execCommand("copy"));
  toast(isCopied ? "The link is copied." : "The link is selected, for you to copy.");
}

/** @param {string} link */
async function showQrCode(link) {
  /** @type {string[]} */
  const rows = await api("qr-code", link);
  const d = rows
    .flatMap((row, y) => [...row].map((module, x) => (module === "#" ? `M${x} ${y}h1v1h-1z` : "")))
    .join("");
  openDialog("Scan to join", () =>
    h(
      "svg.qr",
      {
        viewBox: `0 0 ${rows.length} ${rows.length}`,
        role: "img",
        "aria-label": `A QR code of ${link}`,
      },
      h("path", { d }),
    ),
  );
}

/** @param {string} code */
export function shareView(code) {
  const link = `${gateways?.public_url ?? ROOT.href}#${code}`;
  const canShare = "share" in navigator;
  return h(
    "div.share",
    { drawn: (_, isNew) => isNew && findGateways() },
    h("input", {
      readonly: true,
      value: link,
      "aria-label": "Link",
      onfocus: (event) => inputOf(event).select(),
    }),
    h(
      "div.buttons",
      // It fails if the player closes the sheet.
      canShare &&
        button("Share", () => navigator.share({ url: link }).catch(() => {}), { class: "primary" }),
      button("Copy link", () => copy(link), { class: !canShare && "primary" }),
      button("QR code", () => showQrCode(link)),
    ),
    h("p.faint", "Or give them the code ", h("strong.code", code), "."),
  );
}
