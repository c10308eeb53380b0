/** Worlds, replays and bundles on the page. */

import { mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { ROOT } from "./support/built.js";
import {
  count,
  drop,
  expect,
  figure,
  hostStatically,
  MARKUP,
  pixels,
  test,
} from "./support/test.js";

const CORPUS = join(ROOT, "tests/determinism");
const ROLL = join(CORPUS, "bowling.inputs.toml");

interface Line {
  readonly tick: number;
  readonly hash: string;
}

function text(content: string): Uint8Array {
  return new TextEncoder().encode(content);
}

async function scrub(page: Page, tick: number): Promise<void> {
  await page.getByLabel("Timeline").fill(String(tick));
  await expect(figure(page, "tick")).toHaveText(String(tick));
}

test("every shipped world runs with no host", async ({ page, ninepin }) => {
  const [listed] = await ninepin("worlds").lines<{ worlds: { name: string }[] }>();
  await page.goto(await ninepin("view").link());
  await expect(page.locator("nav strong")).toHaveText(
    listed?.worlds.map((it) => it.name) ?? "none",
  );
  for (const { name } of listed?.worlds ?? []) {
    await page.locator("nav strong").getByText(name, { exact: true }).click();
    await expect(page.locator("header .title")).toHaveText(name);
    await expect.poll(() => count(page, "tick")).toBeGreaterThan(60);
    await page.goBack();
  }
  await expect(page.getByRole("alert")).toBeHidden();
});

test("a dropped world has its looks, its keys and its overlays", async ({ page }) => {
  const world = `
    part.floor = { at = [0, -0.5, 0], solid = { shape = "box", size = [40, 1, 40] } }
    part.zone = { at = [0, 0, 3], area = { shape = "sphere", radius = 2 } }
    part.hidden = { at = [0, 9, -30], solid = { shape = "sphere", radius = 1 }, body.kind = "static", colour = "#f00" }
    [part.${JSON.stringify(MARKUP)}]
    at = [2, 0.5, 4]
    solid = { shape = "box", size = [1, 1, 1] }
    look = { shape = "cylinder", radius = 0.7, height = 1, colour = "#0000ff" }
    body = { mass = 1, can_sleep = false }
    [action.${JSON.stringify(MARKUP)}]
    key = "J"
    teleport = { part = "hidden", to = [-2, 1, 4] }`;
  await page.goto(await hostStatically(page));
  await drop(page, { [`${MARKUP}.toml`]: text(`\uFEFF${world.replaceAll("\n", "\r\n")}`) });
  const seen = (tint: "red" | "green" | "blue") => async (): Promise<number> =>
    (await pixels(page))[tint];
  await expect.poll(seen("blue")).toBeGreaterThan(300);
  expect(await pixels(page)).toMatchObject({ red: 0, green: 0 });

  for (const [overlay, tint] of [
    ["contacts", "red"],
    ["areas", "green"],
  ] as const) {
    await page.getByLabel(overlay).check();
    await expect.poll(seen(tint)).toBeGreaterThan(3);
    await page.getByLabel(overlay).uncheck();
    await expect.poll(seen(tint)).toBe(0);
  }
  await page.keyboard.press("j");
  await expect.poll(seen("red")).toBeGreaterThan(300);
  await page.getByLabel("sleep").check();
  await expect.poll(seen("blue")).toBe(0);

  for (const place of ["header", "footer", "aside"])
    await expect(page.locator(place)).toContainText(MARKUP);
  await expect(page.locator("#made")).toHaveCount(0);
  await page.getByRole("button", { name: "Pause" }).click();
  const tick = await count(page, "tick");
  await pixels(page);
  expect(await count(page, "tick")).toBe(tick);
});

test("a world is dropped along with the files that it names", async ({ page }) => {
  const world = { "imports.toml": join(CORPUS, "imports.toml") };
  const models = readdirSync(join(CORPUS, "models")).map(
    (name) => [name, join(CORPUS, "models", name)] as const,
  );
  await page.goto(await hostStatically(page));
  await drop(page, world);
  await expect(page.getByRole("alert")).toContainText("was not given along with the world");
  await drop(page, { "README.md": text("Hello"), ...Object.fromEntries(models), ...world });
  await expect.poll(() => count(page, "tick")).toBeGreaterThan(30);
});

test("a replay scrubs to the native hashes, steps, changes speed, and shows events and parts", async ({
  page,
  ninepin,
}) => {
  const run = ninepin(
    "run",
    "bowling",
    "--ticks=1500",
    "--inputs",
    ROLL,
    "--trace",
    "--record=a b.replay",
  );
  const hashes = new Map((await run.lines<Line>()).map(({ tick, hash }) => [tick, hash]));
  await page.goto(await ninepin("view", "a b.replay").link());
  await expect(page.locator("header .title")).toHaveText("a b.replay");
  const expectAt = async (tick: number): Promise<void> => {
    await expect(figure(page, "tick")).toHaveText(String(tick));
    await expect(figure(page, "hash")).toHaveText(hashes.get(tick) ?? "none");
  };
  for (const tick of [1500, 137, 601, 0, 599, 1234]) {
    await scrub(page, tick);
    await expectAt(tick);
  }
  await page.getByRole("button", { name: "Step", exact: true }).click();
  await expectAt(1235);
  await page.keyboard.press("ArrowLeft");
  await page.getByRole("button", { name: "Step back" }).click();
  await expectAt(1233);

  await page.getByLabel("Speed").selectOption("8");
  await page.getByRole("button", { name: "Play" }).click();
  await expectAt(1500);
  await page.getByLabel("Speed").selectOption("-1");
  await page.getByRole("button", { name: "Play" }).click();
  await expect.poll(() => count(page, "tick")).toBeLessThan(1490);

  await page.getByLabel("Events").click({ position: { x: 1, y: 1 } });
  await expectAt(1);
  await expect(page.locator("footer")).toContainText("1 joined: player0");
  await scrub(page, 0);
  for (let y = 240; y < 280 && !(await figure(page, "name").isVisible()); y += 6) {
    await page.mouse.click(440, y);
    await pixels(page);
  }
  await expect(figure(page, "name")).toHaveText(/^pin\d$/u);
  await expect(figure(page, "mass")).toHaveText("3 kg");
});

test("an earlier revision's replay plays from its track", async ({ page, ninepin }) => {
  const path = join(ROOT, "tests/formats/1/bowling.replay");
  const line = (await ninepin("replay", "trace", path, "--from=150", "--to=150").lines<Line>())[0];
  await page.goto(await hostStatically(page));
  await drop(page, { "old.replay": path });
  await scrub(page, 150);
  await expect(figure(page, "recorded hash")).toHaveText(line?.hash ?? "none");
  await expect(figure(page, "from its track")).toContainText("it was made by");
});

test("a bundle shows both states, with the part that differs marked", async ({ page, ninepin }) => {
  const demo = await ninepin(
    "demo",
    "pyramid",
    "--seconds=2",
    "--inject-desync=20:crate0_0",
  ).report();
  await page.goto(await ninepin("view", ...demo.bundles).link());
  await expect(figure(page, "tick")).toHaveText("20");
  await expect(page.locator("aside button")).toHaveText(["crate0_0"]);
  await expect(page.locator(".labels")).toContainText("crate0_0");
  await expect(page.locator(".differences")).toContainText(
    /"crate0_0".*at\.x.*1 in the last place/u,
  );
  await expect.poll(async () => (await pixels(page)).red).toBeGreaterThan(300);
  expect((await pixels(page)).cyan).toBeGreaterThan(20);
});

test("a bad file gets a message that names it and the cause, and what was open stays", async ({
  page,
  ninepin,
}) => {
  await ninepin("run", "bowling", "--ticks=1300", "--inputs", ROLL, "--record=r", "--save=s").ended;
  const replay = readFileSync(test.info().outputPath("r"));
  await page.goto(`${await hostStatically(page)}#world=bowling`);
  const bad: [string, Uint8Array | string, string][] = [
    ["typo.toml", text(`[part.a]\nsold = "${MARKUP}"`), "line 2, column 1: unknown key `sold`"],
    ["colour.toml", text("part.a.colour = 'red'"), "a colour"],
    ["noise", Uint8Array.from({ length: 999 }, (_, k) => k * 37), "this is not UTF-8 text"],
    ["stub.replay", replay.subarray(0, 30), "damaged"],
    ["state", test.info().outputPath("s"), "it is a snapshot"],
    ["picture.png", join(CORPUS, "models/bowl.png"), "open it along with that world"],
  ];
  for (const [name, file, words] of bad) {
    await drop(page, { [name]: file });
    await expect(page.getByRole("alert")).toContainText(`${name}: `);
    await expect(page.getByRole("alert")).toContainText(words);
    await expect(page.locator("#made")).toHaveCount(0);
  }
  await expect(page.locator("header .title")).toHaveText("bowling");

  await drop(page, { "cut.replay": replay.subarray(0, Math.floor(replay.length * 0.8)) });
  await expect(page.locator(".notice")).toContainText("cut.replay");
  await scrub(page, 120);
  await expect(figure(page, "simulated")).toBeVisible();
});

test("a damaged replay plays on from its next keyframe", async ({ page, ninepin }) => {
  await ninepin("run", "bowling", "--ticks=700", "--inputs", ROLL, "--record=r").ended;
  const replay = readFileSync(test.info().outputPath("r"));
  const at = replay.indexOf("TICK", replay.indexOf("TICK") + 1) + 30;
  replay.writeUInt8(replay.readUInt8(at) ^ 1, at);
  await page.goto(await hostStatically(page));
  await drop(page, { "hurt.replay": replay });
  await expect(page.getByRole("alert")).toContainText("It goes on from tick 600");
  await expect(figure(page, "tick")).toHaveText("700");
  await expect(figure(page, "simulated")).toBeVisible();
});

test("a world at the edge of space is drawn and aimed in", async ({ page }) => {
  const world = `start = { at = [9999950, 0, 0], heading = "90 deg" }
    part.floor = { at = [9999950, -0.5, 0], solid = { shape = "box", size = [20, 1, 20] }, colour = "#00f" }`;
  await page.goto(await hostStatically(page));
  await drop(page, { "far.toml": text(world) });
  await expect.poll(async () => (await pixels(page)).blue).toBeGreaterThan(10_000);
  await page.mouse.move(440, 90);
  const tick = await count(page, "tick");
  await expect.poll(() => count(page, "tick")).toBeGreaterThan(tick + 60);
  await expect(page.getByRole("alert")).toBeHidden();
});

test("a player gets into a car and drives it, and its lamps show", async ({ page }) => {
  const world = `
    part.floor = { at = [0, -0.5, 0], solid = { shape = "box", size = [900, 1, 900] } }
    part.van = { car = "van", at = [2, 0.7, 0], rotation = "-90 deg" }
    beings = { turn_speed = 9, sit_for = 0.1 }
    [vehicle.van]
    body = { length = 4, width = 1.8, height = 1, mass = 900 }
    engine = { kind = "electric", torque = 200, max_rpm = 5000, ratio = 8, brake_torque = 900 }
    look.paint = { body = "#444", tail = "#444", hook = "#444", spring = "#444", amber = "#444" }
    axles = [{ at = 1.3, track = 1.7, driven = true, steered = true, wheel = { radius = 0.4, mass = 20 }, spring = { stiffness = 30000, length = 0.45 } }, { at = -1.3, steered = false }]`;
  await page.goto(await hostStatically(page));
  await drop(page, { "van.toml": text(world) });
  await expect.poll(() => count(page, "tick")).toBeGreaterThan(10);
  await page.keyboard.press("c");
  await expect(figure(page, "gear")).toHaveText("1");
  await page.keyboard.down("w");
  await expect.poll(() => count(page, "km/h")).toBeGreaterThan(15);
  await page.keyboard.up("w");
  expect((await pixels(page)).red).toBe(0);

  await page.keyboard.down("Space");
  await expect.poll(async () => (await pixels(page)).red).toBeGreaterThan(100);
  await page.keyboard.up("Space");
  await page.keyboard.down("s");
  await expect(figure(page, "gear")).toHaveText("R");
  await page.keyboard.up("s");
  await page.keyboard.press("c");
  await expect(figure(page, "gear")).toBeHidden();
});

test("a world is loaded again when it or its model is saved, and plays on through a mistake", async ({
  page,
  ninepin,
}, info) => {
  const save = (name: string, content: string): void => {
    // As many editors do it.
    writeFileSync(info.outputPath("saving"), content);
    renameSync(info.outputPath("saving"), info.outputPath(name));
  };
  const world = (colour: string): string => `
    land = { cells = [100, 100], origin = [-50, -50] }
    part.rock = { at = [0, 0, 6], colour = "${colour}", solid = { shape = "hull", file = "rock.obj" } }`;
  const model = (size: number): string =>
    `v -${size} 0 0\nv ${size} 0 0\nv 0 ${size} 1\nv 0 0 2\nf 1 2 3\nf 1 3 4\nf 2 4 3\nf 1 4 2\n`;
  mkdirSync(info.outputPath(), { recursive: true });
  save("rock.obj", model(1));
  save("mine.toml", world("#ff0000"));
  await page.goto(await ninepin("view", "mine.toml").link());
  await expect.poll(async () => (await pixels(page)).red).toBeGreaterThan(100);

  save("mine.toml", world("#0000ff"));
  await expect.poll(async () => (await pixels(page)).red).toBe(0);
  await expect.poll(() => count(page, "tick")).toBeGreaterThan(30);
  const small = (await pixels(page)).blue;
  save("rock.obj", model(3));
  await expect.poll(async () => (await pixels(page)).blue).toBeGreaterThan(small * 3);

  save("mine.toml", `${world("#ff0000")}\npart.rock.${JSON.stringify(MARKUP)} = `);
  await expect(page.getByRole("alert")).toContainText(/mine\.toml\D+4/u);
  const tick = await count(page, "tick");
  await expect.poll(() => count(page, "tick")).toBeGreaterThan(tick + 30);
  expect((await pixels(page)).red).toBe(0);
  await expect(page.locator("#made")).toHaveCount(0);

  save("mine.toml", world("#ff0000"));
  await expect(page.getByRole("alert")).toBeHidden();
  await expect.poll(async () => (await pixels(page)).red).toBeGreaterThan(100);
});

test("a crater is drawn as it is dug, and a replay at 120 Hz keeps its time", async ({
  page,
  ninepin,
}, info) => {
  mkdirSync(info.outputPath(), { recursive: true });
  writeFileSync(
    info.outputPath("dig.toml"),
    `tick_rate = 120
    land = { cells = [128, 128], origin = [-64, -64] }
    part.treasure = { at = [0, -2, 8], colour = "#ff0000", solid = { shape = "sphere", radius = 1.5 } }
    action.spade = { key = "E", dig = { at = [0, 0, 8], radius = 14, depth = 4 } }`,
  );
  writeFileSync(
    info.outputPath("dig.inputs.toml"),
    `input = [{ tick = 0 }, { tick = 120, action = "spade" }]`,
  );
  await page.goto(await ninepin("view", "dig.toml").link());
  await expect.poll(() => count(page, "tick")).toBeGreaterThan(60);
  expect((await pixels(page)).red).toBe(0);
  await page.keyboard.press("e");
  await expect.poll(async () => (await pixels(page)).red).toBeGreaterThan(100);

  await ninepin(
    "run",
    "dig.toml",
    "--inputs",
    "dig.inputs.toml",
    "--ticks",
    "240",
    "--record",
    "dig.replay",
  ).ended;
  await drop(page, { "dig.replay": info.outputPath("dig.replay") });
  await scrub(page, 180);
  await expect(page.getByText("0:01.5 of 0:02.0")).toBeVisible();
  // A replay's camera takes in the whole land.
  await expect.poll(async () => (await pixels(page)).red).toBeGreaterThan(5);
  await scrub(page, 60);
  await expect.poll(async () => (await pixels(page)).red).toBe(0);
});
