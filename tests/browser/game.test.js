// Whole games between Chromium and the installed client.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";

import {
  DESKTOP,
  PHONE,
  Program,
  Server,
  TIMEOUT,
  enter,
  folder,
  headline,
  logged,
  openTab,
  press,
  square,
  type,
} from "./support.js";

const FLEET = { A: 5, C: 4, E: 3, G: 3, I: 2 };
const TARGETS = Object.entries(FLEET).flatMap(([row, length]) =>
  Array.from({ length }, (_, at) => `${row}${at + 1}`),
);

/** Alice, at the installed client, waits for a guest who will fire first. */
async function invite(server, rules = "") {
  const alice = server.client("--name", "alice");
  alice.send(`invite first=them ${rules}`);
  const code = await alice.expect("Invite code: ");
  alice.send(
    "wait",
    ...Object.entries(FLEET).map(([row, length]) => `place ${row}1-${row}${length}`),
    "ready",
  );
  return { alice, code };
}

/** Bob sinks alice's fleet by calling `fire`, and then both are shown the result. */
async function sinkFleet(page, alice, fire) {
  for (const [turn, target] of TARGETS.entries()) {
    await headline(page, "Your turn");
    await fire(target, turn);
    await alice.expect(`bob fires at ${target}: hit`);
    if (turn === TARGETS.length - 1) break;
    alice.send(target);
    await logged(page, `alice fires at ${target}:`);
  }
  await headline(page, "You win");
  await logged(page, "Checked by the server");
  await alice.expect("Game over: bob wins (fleet sunk).");
  await alice.expect("Verified");
}

test(
  "a phone joins by its link, plays by tapping, and comes back by itself",
  TIMEOUT,
  async (t) => {
    const [server, page] = await Promise.all([Server.start(t), openTab(t, PHONE)]);
    const { alice, code } = await invite(server, "clock=300");
    await page.goto(`${server.url}#${code}`);
    await page.getByRole("button", { name: "Join the game" }).waitFor();
    assert.match(server.admin("status"), /Players: 1\n/, "a preview of the link joins nobody");
    await page.getByLabel("Your name").fill("bob");
    await page.locator("#enter").tap();

    for (const [at, lying] of [
      ["B9", "Carrier, length 5, B6-B10"],
      ["B7", "Carrier, length 5, B6-F6"],
      ["J1", "Battleship, length 4, J1-J4"],
    ]) {
      await square(page, at).tap();
      await page.getByRole("button", { name: lying }).waitFor();
    }
    await press(page, "Place at random");
    await press(page, "Ready");
    await sinkFleet(page, alice, async (target, turn) => {
      assert.match(await page.title(), /Your turn/);
      if (turn === 3) await page.reload();
      if (turn === 6) {
        await server.program.stop("SIGKILL");
        await page.locator("#offline", { hasText: "Connection lost" }).waitFor();
        await server.launch();
        await page.locator("#offline:empty").waitFor({ state: "attached" });
        await alice.expect("Reconnected");
      }
      await page
        .getByRole("timer")
        .filter({ hasText: /^[45]:\d\d$/ })
        .waitFor();
      await square(page, target).tap();
    });
    assert.equal(await page.title(), "Portside");
    await press(page, "Review");
    await page.locator("#report .chance").first().waitFor();
  },
);

test("a whole game takes only the keyboard", TIMEOUT, async (t) => {
  const [server, page] = await Promise.all([Server.start(t), openTab(t)]);
  const { alice, code } = await invite(server);
  const tabTo = async (target) => {
    await target.waitFor();
    for (let tabs = 0; !(await target.evaluate((it) => it === document.activeElement)); tabs++) {
      assert(tabs < 30, "Tab never gets there");
      await page.keyboard.press("Tab");
    }
  };
  await page.goto(`${server.url}#${code}`);
  await page.locator("#name:focus").waitFor();
  await page.keyboard.type("bob\n");
  for (const name of ["Place at random", "Ready"]) {
    await tabTo(page.getByRole("button", { name }));
    await page.keyboard.press("Enter");
  }
  await headline(page, "Your turn");
  await tabTo(page.getByRole("gridcell", { name: "A1", exact: true }));
  await sinkFleet(page, alice, async (target, turn) => {
    const newRow = ["ArrowDown", "ArrowDown", ...Array(4).fill("ArrowLeft")];
    const moves = turn === 0 ? [] : target.endsWith("1") ? newRow : ["ArrowRight"];
    for (const key of [...moves, "Enter"]) await page.keyboard.press(key);
  });
  await tabTo(page.locator("#line"));
  await page.keyboard.type("remat");
  await page.keyboard.press("Tab");
  await page.waitForFunction(() => document.querySelector("#line").value === "rematch ");
  await page.keyboard.press("Enter");
  await alice.expect("bob asks for a rematch");
});

async function freePort() {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address();
  await new Promise((closed) => listener.close(closed));
  return port;
}

function makeCertificate(t) {
  const [cert, key] = ["cert.pem", "key.pem"].map((name) => join(folder(t), name));
  const request =
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost";
  execFileSync("openssl", [...request.split(" "), "-out", cert, "-keyout", key], { stdio: "pipe" });
  return { cert, key };
}

/** With the manual's own directives. It calls the server from 127.0.0.2. */
async function startNginx(t, port, server) {
  const [prefix, { cert, key }] = [folder(t), makeCertificate(t)];
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
    (use) => `${use}_temp_path ${use};`,
  );
  const config = `daemon off; master_process off; pid nginx.pid; error_log stderr notice; events {}
    http { access_log off; ${temporary.join(" ")}
      server { listen 127.0.0.1:${port} ssl; ssl_certificate ${cert}; ssl_certificate_key ${key};
        location /ships/ {
          proxy_bind 127.0.0.2;
          proxy_pass http://${server.address}/;
          proxy_http_version 1.1;
          proxy_set_header Host $http_host;
          proxy_set_header Upgrade $http_upgrade;
          proxy_set_header Connection $http_connection;
          proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
          proxy_set_header X-Forwarded-Proto $scheme;
        } } }`;
  writeFileSync(join(prefix, "nginx.conf"), config);
  const nginx = new Program(t, "nginx", ["-p", prefix, "-c", "nginx.conf", "-e", "stderr"]);
  // It has bound its port by the time that it logs its limits.
  for await (const line of createInterface({ input: nginx.child.stderr })) {
    if (line.includes("RLIMIT_NOFILE")) return;
  }
  assert.fail(nginx.log);
}

test(
  "a whole game goes through nginx with TLS, from the player's real address",
  TIMEOUT,
  async (t) => {
    const port = await freePort();
    const public_url = `https://localhost:${port}/ships/`;
    const server = await Server.start(t, { public_url, trusted_proxies: "127.0.0.2" });
    await startNginx(t, port, server);
    const forged = { "X-Forwarded-For": "192.0.2.1" };
    const page = await openTab(t, {
      ...DESKTOP,
      ignoreHTTPSErrors: true,
      extraHTTPHeaders: forged,
    });
    const { alice, code } = await invite(server);
    assert.equal(await alice.expect(`${public_url}#`), code);
    await enter(page, `${public_url}#${code}`, "bob");
    await press(page, "Place at random");
    await press(page, "Ready");
    await sinkFleet(page, alice, (target) => square(page, target).click());
    assert.match(server.admin("players"), /^bob +playing +127\.0\.0\.1$/m);
    await type(page, "passcode reset");
    await logged(page, "Only this device can now play as bob");
  },
);

test("with a certificate, the page is served over TLS alone", TIMEOUT, async (t) => {
  const { cert, key } = makeCertificate(t);
  const server = await Server.start(t, { tls_cert: cert, tls_key: key });
  const page = await openTab(t, { ...DESKTOP, ignoreHTTPSErrors: true });
  assert.equal((await page.goto(server.url)).status(), 403);
  await enter(page, `https://${server.address}/`, "bob");
  await headline(page, "The hall");
});
