// The page apart from any one game: names, losing the line, other people's text, and access.

import assert from "node:assert/strict";
import { test } from "node:test";

import axe from "axe-core";

import { tour } from "./screens.js";
import {
  DESKTOP,
  PHONE,
  Server,
  TIMEOUT,
  enter,
  headline,
  logged,
  openTab,
  press,
  type,
} from "./support.js";

for (const [size, options, colorScheme] of [
  ["phone", PHONE, "dark"],
  ["desktop", DESKTOP, "light"],
]) {
  test(
    `every screen fits a ${size}, and passes axe's checks in the ${colorScheme}`,
    TIMEOUT,
    async (t) => {
      const [server, page] = await Promise.all([
        Server.start(t),
        openTab(t, { ...options, colorScheme }),
      ]);
      const faults = [];
      await tour(server, page, async (screen) => {
        if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
        const { violations } = await page.evaluate(() => window.axe.run({ preload: false }));
        faults.push(...violations.map(({ id, nodes }) => `${screen}: ${id} at ${nodes[0].html}`));
        const overflows = await page
          .locator("html, #play")
          .evaluateAll((boxes) => boxes.some((box) => box.scrollWidth > box.clientWidth));
        if (overflows) faults.push(`${screen} is too wide`);
      });
      assert.deepEqual(faults, []);
    },
  );
}

test("markup in chat, names and dialogue stays text", TIMEOUT, async (t) => {
  const [server, page] = await Promise.all([Server.start(t), openTab(t)]);
  await enter(page, server.url, "alice");
  await press(page, "Visit the village");
  await headline(page, "The village");
  const markup = `<img src=x onerror="document.title='hacked'"><b>bold</b>`;
  const name = `"]&amp;'`;
  server
    .client("--name", "bob")
    .send("village", `say ${markup}`, "create", name, markup, "1", "1", "random", "1", markup);
  await logged(page, `bob: ${markup}`);
  await logged(page, "bob created");
  await type(page, "menu");
  await press(page, name);
  await press(page, "Talk");
  await page.locator(".speech", { hasText: markup }).waitFor();
  assert.equal(await page.locator("#play img, #log img, b").count(), 0);
});

test(
  "a name moves between devices by passcode, and only one plays at a time",
  TIMEOUT,
  async (t) => {
    const [server, phone, laptop] = await Promise.all([
      Server.start(t),
      openTab(t, PHONE),
      openTab(t),
    ]);
    await enter(phone, server.url, "alice");
    await headline(phone, "The hall");
    await enter(laptop, server.url, "alice");
    await laptop.getByRole("alert").filter({ hasText: "The name alice is taken" }).waitFor();

    await press(phone, "Use another device");
    await enter(laptop, server.url, await phone.locator(".passcode strong").textContent());
    await logged(laptop, "as alice.");
    await press(phone, "Play here");
    await laptop.getByRole("button", { name: "Play here" }).waitFor();
    await laptop.reload();
    await laptop.getByRole("button", { name: "Play here" }).waitFor();
    await type(phone, "say still here");
    await logged(phone, "alice: still here");
  },
);

test("an invite's link works in a tab that is already playing", TIMEOUT, async (t) => {
  const [server, page] = await Promise.all([Server.start(t), openTab(t)]);
  await enter(page, server.url, "alice");
  await headline(page, "The hall");
  const bob = server.client("--name", "bob");
  bob.send("invite");
  await page.goto(`${server.url}#${await bob.expect("Invite code: ")}`);
  await press(page, "Join the game");
  await headline(page, "Place your ships");
});

test("a page whose line has died unnoticed comes back", TIMEOUT, async (t) => {
  const server = await Server.start(t, { plain_access: "local", silence_seconds: "2" });
  const page = await openTab(t, PHONE);
  let isLocked = false;
  // A locked phone's line goes dead without a word to the page.
  await page.routeWebSocket(/socket/, (socket) => {
    const toServer = socket.connectToServer();
    toServer.onClose(() => {});
    socket.onMessage((message) => (isLocked ? toServer.close() : toServer.send(message)));
  });
  await enter(page, server.url, "alice");
  await press(page, "Enter the arena");
  await headline(page, "The public arena");
  const bob = server.client("--name", "bob");
  bob.send("arena");
  await bob.expect("You are in the public arena");
  isLocked = true;
  await bob.expect("alice has gone.");
  isLocked = false;
  await bob.expect("alice has come in.");
  await page.locator("#offline:empty").waitFor({ state: "attached" });
});

test("a private server says so, and takes its operator's passcode", TIMEOUT, async (t) => {
  const settings = { plain_access: "local", trust_loopback: "false", new_names_per_hour: "0" };
  const [server, page] = await Promise.all([Server.start(t, settings), openTab(t)]);
  await page.goto(server.url);
  await page.locator("#name").fill("stranger");
  await page.locator("#enter").click();
  await page.locator("#welcome-error", { hasText: "private" }).waitFor();
  const { passcode } = JSON.parse(server.admin("admit", "ann", "--json"));
  await page.locator("#name").fill(passcode);
  await page.locator("#enter").click();
  await logged(page, "as ann");
});
