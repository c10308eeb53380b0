/** The npm package, in Node and in the browser. */

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import type * as Ninepin from "ninepin";
import { built, loadPackage, ROOT } from "./support/built.js";
import { expect, hostStatically, test } from "./support/test.js";

const DROP = `
  part.floor = { at = [0, -0.5, 0], solid = { shape = "box", size = [20, 1, 20] } }
  part.ball = { at = [3, 5.5, 0], solid = { shape = "sphere", radius = 0.5 }, body = { mass = 2, awake = true } }
  design.crate = { solid = { shape = "box", size = [1, 1, 1] }, body.mass = 1, colour = "#123456" }`;

/** Each match of a corpus, with the hashes that native builds give. */
function corpusIn(
  folder: string,
): { name: string; files: Record<string, number[]>; hashes: string[] }[] {
  const all = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((it) =>
    it.isFile(),
  );
  const files = Object.fromEntries(
    all
      .filter((it) => !/\.(rs|txt)$/u.test(it.name))
      .map((it) => join(it.parentPath, it.name))
      .map((path) => [path.slice(folder.length + 1), [...readFileSync(path)]]),
  );
  const matches = readFileSync(join(folder, "golden.txt"), "utf8").split("\n\n").slice(1);
  return matches.map((lines) => ({
    name: lines.split('"')[1] ?? "",
    files,
    hashes: lines.match(/\b[0-9a-f]{16}\b/gu) ?? [],
  }));
}

for (const [game, folder] of [
  ["ninepin", "."],
  ["windfall", "examples/own_game"],
] as const) {
  test(`the golden corpus of ${game} gives the native hashes in the browser`, async ({ page }) => {
    const url = await hostStatically(page, built("packages", game));
    await page.goto(`${url}blank`);
    const corpus = corpusIn(join(ROOT, folder, "tests/determinism"));
    expect(corpus.flatMap((it) => it.hashes).length).toBeGreaterThan(600);
    for (const golden of corpus) {
      const found = await page.evaluate(async ({ name, files, hashes }) => {
        const { importFiles, init, World }: typeof Ninepin = await import(
          new URL("dist/index.js", location.href).href
        );
        const shipped = (await init()).worlds.find((it) => it.name === name);
        const bytes = Object.fromEntries(
          Object.entries(files).map(([path, it]) => [path, Uint8Array.from(it)]),
        );
        const world = World.load(
          bytes[`${name}.toml`] ?? shipped?.text ?? "missing",
          await importFiles(bytes),
        );
        world.follow(bytes[`${name}.inputs.toml`] ?? "");
        return hashes.map((_, tick) => {
          if (tick > 0) world.step();
          return world.hash();
        });
      }, golden);
      expect(found, golden.name).toEqual(golden.hashes);
    }
  });
}

test("the module is at most 2.05 MB gzipped", () => {
  const module = readFileSync(join(built("packages"), "bindings/engine_bg.wasm"));
  expect(gzipSync(module).length).toBeLessThanOrEqual(2_050_000);
});

test("a ball falls as physics has it, and poses and rays find it", async () => {
  const { World, POSE_LENGTH } = await loadPackage();
  const world = World.load(DROP);
  for (let tick = 0; tick < 30; tick++) world.step();
  const ball = world.part("ball");
  expect(ball?.velocity[1]).toBeCloseTo(-9.81 * 0.5, 4);
  expect(ball?.at[1]).toBeCloseTo(5.5 - (9.81 * 0.5 ** 2) / 2, 1);
  expect(world.poses()).toHaveLength(2 * POSE_LENGTH);
  expect([...world.poses().subarray(0, POSE_LENGTH)]).toEqual([
    ball?.id,
    ...(ball?.at ?? []),
    0,
    0,
    0,
    1,
  ]);

  const hit = world.castRay([3, 10, 0], [0, -2, 0]);
  expect(hit).toMatchObject({ part: "ball", normal: [0, 1, 0] });
  expect(hit?.distance).toBeCloseTo(9.5 - (ball?.at[1] ?? 0), 5);
  expect(world.castRay([3, 10, 0], [0, -1, 0], { except: "ball" })).toMatchObject({
    part: "floor",
    distance: 10,
  });
  expect(world.castRay([3, 10, 0], [0, -1, 0], { reach: 1 })).toBeUndefined();

  world.applyImpulse("ball", [4, 0, 0]);
  expect(world.part("ball")?.velocity[0]).toBeCloseTo(2, 5);
});

test("a restore takes back steps, players and spawns, and a renderer is told", async () => {
  const { World } = await loadPackage();
  const world = World.load(DROP);
  const play = (): string => {
    world.step({ 0: { walk: 1, jump: true } });
    world.spawn("crate", [-3, 2, 0]);
    for (let tick = 0; tick < 90; tick++) world.step();
    return world.hash();
  };
  const [start, first] = [world.save(), world.hash()];
  world.changes();
  const hash = play();
  expect(world.part("player0")?.at[2]).toBeGreaterThan(0.5);
  const { added } = world.changes();
  expect(added).toMatchObject([{ role: "being" }, { name: "crate#3", colour: "#123456" }]);
  expect(world.figure(added[1]?.figure ?? -1)).toMatchObject([
    { form: { shape: "box", size: [1, 1, 1] } },
  ]);

  world.restore(start);
  expect(world.hash()).toBe(first);
  expect(world.changes()).toEqual({ added: [], removed: added.map((it) => it.id) });
  expect(play()).toBe(hash);
  world.step({ 0: null });
  expect(world.events()).toContainEqual(expect.objectContaining({ event: "quit", tick: 92 }));
});

test("snapshot files and replays pass between native and Node", async ({ ninepin }) => {
  const { Replay, World } = await loadPackage();
  const path = (name: string): string => test.info().outputPath(name);
  writeFileSync(path("drop.toml"), DROP);
  await ninepin("run", "drop.toml", "--ticks=40", "--save=native").ended;
  const world = World.load(DROP);
  world.restore(readFileSync(path("native")));
  for (let tick = 0; tick < 40; tick++) world.step();
  writeFileSync(path("node"), world.saveFile());
  for (let tick = 0; tick < 120; tick++) world.step();
  const run = ninepin("run", "drop.toml", "--ticks=120", "--load=node", "--record=replay");
  expect(await run.report()).toMatchObject({ ticks: 200, hash: world.hash() });

  const replay = Replay.open(readFileSync(path("replay")));
  expect(replay.info).toMatchObject({ firstTick: 80, lastTick: 200 });
  replay.seek(200);
  expect(replay.hash()).toBe(world.hash());
  expect(replay.events(0, 200)).toMatchObject([{ event: "came_to_rest", part: "ball" }]);
});

test("a replay's poses lie between its ticks", async ({ ninepin }) => {
  const { Replay } = await loadPackage();
  writeFileSync(test.info().outputPath("drop.toml"), DROP);
  await ninepin("run", "drop.toml", "--ticks=40", "--record=replay").ended;
  const replay = Replay.open(readFileSync(test.info().outputPath("replay")));
  const [before = 0, after = 0, between] = [30, 31, 30.25].map((moment) => {
    replay.seek(moment);
    return replay.poses()[2];
  });
  expect(before - after).toBeGreaterThan(0.05);
  expect(between).toBeCloseTo(0.75 * before + 0.25 * after, 6);
});

test("a local match keeps to its clock, and a one-shot acts once", async () => {
  const { Session } = await loadPackage();
  const session = Session.local(DROP, { name: "Ann", bots: 1 });
  const news = [];
  for (let ms = 0; ms <= 3000; ms += 100) {
    session.give({ jump: ms === 500 });
    news.push(...session.update(ms));
  }
  await session.leave();
  session.update(4000);
  expect([session.tick, session.isOver]).toEqual([181, true]);
  expect(session.beings().map((it) => it.name)).toEqual(["Ann", "Bot 1"]);
  const events = news.flatMap((it) => (it.kind === "game" ? [it.event] : []));
  expect(events.filter((it) => it.event === "jumped" && it["part"] === "player0")).toHaveLength(1);
});

test("bad calls throw with their causes, and change nothing", async () => {
  const { Desync, importFiles, Replay, Session, World } = await loadPackage();
  const rock = await importFiles({
    "rock.obj": readFileSync(join(ROOT, "tests/determinism/models/stone.obj")),
  });
  const twins = ["a", "b"]
    .map((it) => `part.${it}.solid = { shape = "mesh", file = "${it}/rock.obj" }`)
    .join("\n");
  const world = World.load(DROP);
  const hash = world.hash();
  const calls: [() => unknown, string][] = [
    [() => World.load("part.a.solid = { shape = 'bux' }"), "line 1"],
    [() => world.step({ 0: { action: "fly" } }), "`fly`"],
    [() => world.step({ 0: { walk: Number.NaN } }), "`walk`"],
    [() => world.step({ 0: { game: { kick: true } } }), "unknown key `kick`"],
    [() => world.step({ 64: {} }), "from 0 to 63"],
    [() => world.restore(World.load("").save()), "another world"],
    [() => world.restore(new Uint8Array(99)), "not a Ninepin snapshot"],
    [() => world.setVelocity("ball", [1e6, 0, 0]), "limit"],
    [() => world.setPose("bal", [0, 0, 0]), "bal"],
    [() => Reflect.apply(world.remove.bind(world), undefined, [0]), "must be a string"],
    [() => World.load(twins, rock), "cannot be told from"],
    [() => world.castRay([0, 0, 0], [0, 0, 0]), "no length"],
    [() => world.castRay([Number.NaN, 0, 0], [0, 1, 0]), "not a number"],
    [() => Replay.open(new Uint8Array()), "not a Ninepin replay"],
    [() => Desync.open(world.saveFile()), "not a Ninepin"],
    [() => Session.local(DROP, { bots: 8 }), "from 0 to 7"],
  ];
  for (const [call, words] of calls) expect(call).toThrow(words);
  expect(world.hash()).toBe(hash);
  await expect(Session.join("nonsense")).rejects.toThrow("not an invite");
});

test("the manual's example runs on the package's tarball, whose types check", () => {
  const folder = test.info().outputPath();
  const example =
    /```js\n(.*?)```/su.exec(readFileSync(join(ROOT, "docs/javascript.md"), "utf8"))?.[1] ?? "";
  const run = (program: string, ...args: string[]): string =>
    execFileSync(program, args, {
      cwd: folder,
      encoding: "utf8",
      env: { ...process.env, FORCE_COLOR: "0" },
    });
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  writeFileSync(join(folder, "example.js"), example);
  writeFileSync(join(folder, "typed.ts"), example.replace(".part)", "?.part)"));
  const tarball = run("npm", "pack", "--silent", built("packages")).trim();
  run("npm", "install", "--offline", "--no-audit", `./${tarball}`);
  expect(run("node", "example.js")).toBe("ball\ntrue\n");
  const tsc = join(ROOT, "web/node_modules/typescript/bin/tsc");
  expect(
    run("node", tsc, "--ignoreConfig", "--strict", "--noEmit", "--module", "nodenext", "typed.ts"),
  ).toBe("");
});

test("a car is spawned, driven, read and scrapped", async () => {
  const { World } = await loadPackage();
  const world = World.load(readFileSync(join(ROOT, "worlds/shipped/buggy.toml")));
  const name = world.spawnCar("van", [0, 0.63, 20]);
  const car = (): Ninepin.Car | undefined => world.cars().find((it) => it.name === name);
  expect(world.carPoint(name, "seat")?.at[2]).toBeCloseTo(20 - 0.38);
  world.driveCar(name, { pedal: -1 });
  for (let tick = 0; tick < 60; tick++) world.step();
  expect(car()).toMatchObject({ vehicle: "van", gear: -1, reverse: true, brake: 0, driver: null });
  expect(car()?.speed).toBeLessThan(-3);
  expect(() => world.driveCar(name, { steer: Number.NaN })).toThrow(/steer/u);
  expect(() => world.spawnCar("tank", [0, 0, 0])).toThrow(/no vehicle named/u);
  world.remove(name);
  expect(car()).toBeUndefined();
});

test("a launch follows its aim line", async () => {
  const { World } = await loadPackage();
  const world = World.load(readFileSync(join(ROOT, "worlds/shipped/space-golf.toml")));
  world.step([{}]);
  const aim = [-17.0003, 0, -8] as const;
  const line = world.aimLine("player0", "launch", aim);
  expect(line).toMatchObject({ end: "captured", part: "plant" });
  world.step([{ action: "launch", aim }]);
  for (let tick = 1; tick < 200; tick++) world.step();
  expect(world.part("rock0")?.at).toEqual(line?.points[400]);
});

test("creatures, soft bodies, waves and what is put away can be read", async () => {
  const { World } = await loadPackage();
  const load = (name: string): Ninepin.World =>
    World.load(readFileSync(join(ROOT, `worlds/shipped/${name}.toml`)));
  const [savanna, harbour, island] = [load("savanna"), load("harbour"), load("island")];
  for (let tick = 0; tick < 400; tick++) savanna.step();
  expect(savanna.creatures().map((it) => it.gait)).toContain("walking");
  const sizes = harbour
    .softs()
    .map((it) => [it.places.length / 3, it.links.length / 2, it.faces.length / 3]);
  expect(sizes).toEqual([
    [125, 0, 192],
    [17, 16, 0],
    [21, 20, 0],
    [117, 0, 192],
  ]);
  expect(harbour.waves().map((it) => it.length)).toEqual([14, 5]);
  expect(island.part("helmet")?.holder).toBe("chest");
  expect(island.changes().added.map((it) => it.name)).not.toContain("helmet");
});

test("a renderer is told of what has moved, and of the patches of land that are dug", async () => {
  const { World, POSE_LENGTH } = await loadPackage();
  const world = World.load(`tick_rate = 120
    land = { cells = [200, 100], origin = [-20, -20] }
    action.spade.dig = { at = [80, 0, 0], radius = 4, depth = 2 }
    ${DROP}`);
  const ids = (poses: Float64Array): number[] => [...poses].filter((_, k) => k % POSE_LENGTH === 0);
  const first = world.changes().added;
  expect([world.tickRate, first.filter((it) => it.role === "land").length]).toEqual([120, 8]);
  expect(new Set(ids(world.moved()))).toEqual(new Set(first.map((it) => it.id)));
  world.step();
  expect(ids(world.moved())).toEqual([world.part("ball")?.id]);
  for (let tick = 0; tick < 360; tick++) world.step();
  expect(ids(world.moved())).toEqual([world.part("ball")?.id]);
  world.step();
  expect(ids(world.moved())).toEqual([]);

  world.step([{ action: "spade" }]);
  const dug = world.changes().added.filter((it) => it.role === "land");
  const lowest = dug
    .flatMap((it) => world.figure(it.figure ?? -1))
    .map(({ form }) => (form.shape === "heights" ? Math.min(...form.heights) : 0));
  expect(lowest).toEqual([-2]);
});

test("a renderer that reads only what has changed has what a new one is told", async () => {
  const { World, POSE_LENGTH } = await loadPackage();
  const follow = (
    scene: Ninepin.Scene,
    things: Map<number, object>,
    poses: Map<number, number[]>,
  ): void => {
    const { removed, added } = scene.changes();
    for (const id of removed) expect([things.delete(id), poses.delete(id)]).toEqual([true, true]);
    for (const thing of added) things.set(thing.id, { ...thing, figure: thing.figure !== null });
    const moved = [...scene.moved()];
    for (let k = 0; k < moved.length; k += POSE_LENGTH) {
      const [id = -1, ...pose] = moved.slice(k, k + POSE_LENGTH);
      if (things.has(id)) poses.set(id, pose);
    }
  };
  const kept = ["domains", "cars", "falls", "orbits"].map((name) => `formats/1/matches/${name}`);
  for (const name of [...kept, "determinism/craters"]) {
    const read = (kind: string): Buffer => readFileSync(join(ROOT, "tests", name + kind));
    const [world, things, poses] = [World.load(read(".toml")), new Map(), new Map()];
    const start = world.save();
    world.follow(read(".inputs.toml"));
    for (let turn = 0; turn < 40; turn++) {
      for (let tick = 0; tick < 7; tick++) world.step();
      if (turn === 25) world.restore(start);
      follow(world, things, poses);
      const [twin, allThings, allPoses] = [World.load(read(".toml")), new Map(), new Map()];
      twin.restore(world.saveFile());
      follow(twin, allThings, allPoses);
      expect([things, poses], `${name} at ${world.tick}`).toEqual([allThings, allPoses]);
      twin.free();
    }
  }
});
