/** A browser in a match with native programs, through real WebTransport. */

import { execFileSync } from "node:child_process";
import { createHash, X509Certificate } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { chromium, type Page } from "@playwright/test";
import type { GameEvent } from "ninepin";
import { launchOptions } from "./support/browser.js";
import type { Program } from "./support/program.js";
import { withTab } from "./support/tab.js";
import { count, expect, figure, hostStatically, MARKUP, test } from "./support/test.js";

/** `HIDDEN_SECONDS=70` is long enough for a tab to lose its connection and its seat. */
const HIDDEN_SECONDS = Number(process.env["HIDDEN_SECONDS"] ?? 8);

async function agreesFor(page: Page, ticks: number): Promise<void> {
  const from = await count(page, "hashes");
  await expect.poll(() => count(page, "hashes")).toBeGreaterThan(from + ticks);
}

/** Ends the match, and compares the last hash of all who are in it. */
async function expectSameEnd(page: Page, host: Program, ...others: Program[]): Promise<void> {
  const report = await host.signal("SIGINT").report();
  const { ticks, hash } = report;
  expect(report).toMatchObject({ ok: true, desyncs: 0 });
  for (const other of others) expect(await other.report()).toMatchObject({ ok: true, ticks, hash });
  await expect(page.getByRole("status")).toContainText("The match is over");
  await expect(figure(page, "tick")).toHaveText(String(ticks));
  await expect(figure(page, "hash")).toHaveText(hash);
}

async function eventsOf(trace: Program): Promise<GameEvent[]> {
  return (await trace.lines<{ events?: GameEvent[] }>()).flatMap((line) => line.events ?? []);
}

test("a key knocks pins down, a native bot plays too, and all hashes agree", async ({
  page,
  ninepin,
}) => {
  const host = ninepin("host", "bowling", "--record", "match.replay");
  await page.goto(await host.link());
  await expect(figure(page, "seat")).toHaveText("player0");
  await expect(page.locator("footer span:not(.off)", { hasText: "bowl" })).toBeVisible();
  await agreesFor(page, 30);
  expect(await count(page, "pins knocked down")).toBe(0);
  await page.keyboard.press("b");
  await expect.poll(() => count(page, "pins knocked down")).toBeGreaterThan(0);

  const bot = ninepin("join", await host.invite(), "--bot", "--name", MARKUP);
  await expect(page.locator(".labels span")).toHaveText(MARKUP);
  await expect(page.locator("#made")).toHaveCount(0);
  await expect.poll(() => count(page, "rollbacks")).toBeGreaterThan(0);
  await expect(figure(page, "round trip")).toHaveText(/^\d+ ms$/u);
  await agreesFor(page, 180);
  await expectSameEnd(page, host, bot);

  const events = await eventsOf(ninepin("replay", "trace", "match.replay", "--every", "600"));
  const told = events.filter(({ event }) => event === "action" || event === "knocked_down");
  expect(told.slice(0, 2)).toMatchObject([
    { action: "bowl", by: "player0" },
    { event: "knocked_down" },
  ]);
});

test("a game with its own rules and keys does the same", async ({ page, ownGame }) => {
  // With this much fruit, a player who walks ahead comes within reach of some.
  const printed = ownGame("worlds", "orchard");
  const [{ text } = { text: "" }] = await printed.lines<{ text: string }>();
  writeFileSync(test.info().outputPath("glut.toml"), text.replace("fruit = 6", "fruit = 60"));
  const host = ownGame("host", "glut.toml", "--seed=1", "--wait-for=2", "--record=match.replay");
  await page.goto(await host.link());
  await host.says(/player0 joined/u);
  const bot = ownGame("join", await host.invite(), "--bot");
  await expect(page.locator("footer")).toContainText("kick");
  await expect.poll(() => count(page, "round")).toBe(1);
  await agreesFor(page, 90);
  await page.keyboard.down("w");
  for (let presses = 0; presses < 12; presses++) {
    await page.keyboard.press("f");
    await agreesFor(page, 6);
  }
  await expectSameEnd(page, host, bot);

  const events = await eventsOf(ownGame("replay", "trace", "match.replay", "--every", "600"));
  expect(events).toContainEqual(expect.objectContaining({ event: "kicked", player: 0 }));
});

/** A browser may go further than hiding a tab, and run none of its script. */
async function freeze(page: Page, seconds: number): Promise<Page> {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Debugger.enable");
  await devtools.send("Debugger.pause");
  await setTimeout(seconds * 1000);
  await devtools.send("Debugger.disable");
  return page;
}

test("a hidden tab stays in step, a frozen one catches up, and the others play on", async ({
  ninepin,
}) => {
  test.setTimeout(120_000 + 2_000 * HIDDEN_SECONDS);
  await withTab(test.info().outputPath("profile"), async (page, hide) => {
    const host = ninepin("host", "pyramid", "--record=match.replay");
    await page.goto(await host.link());
    await agreesFor(page, 30);
    const bot = ninepin("join", await host.invite(), "--bot");
    await host.says(/player1 joined/u);

    for (const away of [hide, freeze]) {
      const [tick, began] = [await count(page, "tick"), Date.now()];
      page = await away(page, HIDDEN_SECONDS);
      const behind = async (): Promise<number> => {
        const agreed = await count(page, "hashes");
        return (Date.now() - began) * 0.06 - (agreed - tick);
      };
      await expect.poll(behind).toBeLessThan(120);
      if (away === hide) expect(host.stderr).not.toMatch(/player0 (dropped|left)/u);
    }
    const seat = await figure(page, "seat").textContent();
    await page.keyboard.press("Space");
    await agreesFor(page, 120);
    await expectSameEnd(page, host, bot);

    const events = await eventsOf(ninepin("replay", "trace", "match.replay", "--every", "600"));
    expect(events).toContainEqual(expect.objectContaining({ event: "jumped", part: seat }));
  });
});

test("static files join by the invite in their link, and a reload keeps the seat", async ({
  page,
  ninepin,
}) => {
  const host = ninepin("host", "sumo", "--bot", "--page=off");
  await host.says(/player0 joined/u);
  const link = `${await hostStatically(page)}#invite=${await host.invite()}`;
  await page.goto(link);
  await agreesFor(page, 30);
  await expect(figure(page, "seat")).toHaveText("player1");
  await page.reload();
  await agreesFor(page, 30);
  await expect(figure(page, "seat")).toHaveText("player1");

  await page.goto(`${link}&spectate`);
  await expect(figure(page, "seat")).toHaveText("spectator");
  await host.says(/player1 left/u);
  await agreesFor(page, 30);
  await expectSameEnd(page, host);
});

test("with a lasting certificate that the browser trusts, the page is HTTPS and the match needs no pin", async ({
  ninepin,
}) => {
  const [cert, key] = [test.info().outputPath("cert.pem"), test.info().outputPath("key.pem")];
  const made =
    "req -x509 -newkey rsa:2048 -nodes -days 90 -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
  execFileSync("openssl", [...made.split(" "), "-keyout", key, "-out", cert], { stdio: "pipe" });
  const host = ninepin("host", "bowling", "--cert", cert, "--key", key);
  const link = await host.link();
  expect(link).toMatch(/^https:/u);

  // This browser alone trusts that key, as every browser would an authority's.
  const publicKey = new X509Certificate(readFileSync(cert)).publicKey.export({
    type: "spki",
    format: "der",
  });
  const trusted = `--ignore-certificate-errors-spki-list=${createHash("sha256").update(publicKey).digest("base64")}`;
  const browser = await chromium.launch(launchOptions(trusted, "--webtransport-developer-mode"));
  try {
    const page = await browser.newPage();
    await page.goto(link);
    await agreesFor(page, 30);
    await expectSameEnd(page, host);
  } finally {
    await browser.close();
  }
});

test("a desync with the host is shown, healed, and kept", async ({ page, ninepin }) => {
  const host = ninepin("host", "bowling", "--wait-for=1", "--inject-desync=120:ball");
  await page.goto(await host.link());
  await expect(page.getByRole("alert")).toContainText("Out of sync from tick 120");
  await expect(figure(page, "hashes")).toContainText("differed 1×");
  await expect.poll(() => count(page, "hashes")).toBeGreaterThan(240);
  await host.says(/wrote \S+bundle/u);
});

test("a lost host is told of", async ({ page, ninepin }) => {
  const host = ninepin("host", "bowling");
  await page.goto(await host.link());
  await agreesFor(page, 30);
  host.signal("SIGKILL");
  await expect(page.getByRole("status")).toContainText("The host is not answering");
  await expect(page.getByRole("alert")).toContainText("The host was lost", { timeout: 90_000 });
});

test("each way of not getting in is told of", async ({ page, ninepin, ownGame }) => {
  const url = await hostStatically(page);
  const invite = await ninepin("host", "bowling", "--page=off").invite();
  const [pin = "", secret = ""] = invite.split("/").slice(-2);
  const refused = [
    ["ninepin://nonsense", "This is not an invite"],
    [invite.replace(secret, "0".repeat(32)), "The host refused"],
    [invite.replace(pin, "0".repeat(64)), "its certificate is not the invite's"],
    [await ownGame("host", "--page=off").invite(), "windfall"],
    [`${invite}&name=${"n".repeat(999)}`, "name"],
  ] as const;
  for (const [given, words] of refused) {
    await page.goto(`${url}#invite=${given}`);
    await expect(page.getByRole("alert")).toContainText(words);
  }
  await page.evaluate(() => Reflect.deleteProperty(window, "WebTransport"));
  await page.goto(`${url}#invite=${invite}`);
  await expect(page.getByRole("alert")).toContainText("This browser has no WebTransport");
});

test("on a page with long frames, a key is not long on its way", async ({ page, ninepin }) => {
  await page.addInitScript(() => {
    const request = requestAnimationFrame;
    window.requestAnimationFrame = (draw) =>
      request((now) => {
        draw(now);
        for (const until = performance.now() + 100; performance.now() < until;);
      });
  });
  const host = ninepin("host", "bowling");
  await page.goto(await host.link());
  await agreesFor(page, 600);
  // A queue that is emptied more slowly than it fills would be seconds long by now.
  await expect.poll(() => count(page, "round trip")).toBeLessThan(1000);
});

test("a copy of a tab is another player, and the whole link joins as its invite does", async ({
  page,
  ninepin,
}) => {
  const link = await ninepin("host", "bowling").link();
  await page.goto(link);
  await expect(figure(page, "seat")).toHaveText("player0");
  const [copy] = await Promise.all([
    page.waitForEvent("popup"),
    page.evaluate(() => void open(location.origin)),
  ]);
  await copy.getByLabel("Invite").fill(link);
  await copy.getByRole("button", { name: "Join" }).click();
  await expect(figure(copy, "seat")).toHaveText("player1");
  await agreesFor(page, 30);
});
