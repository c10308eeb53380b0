/** A step of 20 pyramids of 55 boxes, beside Rapier's deterministic build. The two take turns, so a slow spell hits both. */

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import RAPIER from "@dimforge/rapier3d-deterministic-compat";
import type { Vec3 } from "ninepin";
import { built, loadPackage } from "../tests/support/built.js";
import { median, time } from "./timing.js";

const [PYRAMIDS, BASE] = [20, 10];
const [TURN, WARM_TURNS, TURNS] = [20, 5, 30];
const MOST_RATIO = 2;

interface Engine {
  step(): void;
  /** Of each box. */
  heights(): number[];
}

function boxes(): Vec3[] {
  const all: Vec3[] = [];
  for (let k = 0; k < PYRAMIDS; k++) {
    for (let row = 0; row < BASE; row++) {
      for (let place = 0; place < BASE - row; place++) {
        all.push([(k % 14) * 12 - 50 + place + row / 2, row + 0.5, Math.floor(k / 14) * 4]);
      }
    }
  }
  return all;
}

async function ninepin(places: readonly Vec3[]): Promise<Engine> {
  const world = (await loadPackage()).World.load(`
    design.box = { solid = { shape = "box", size = [1, 1, 1] }, body.can_sleep = false }
    part.ground = { at = [0, -1, 0], solid = { shape = "box", size = [1000, 2, 1000] } }
    ${places.map((at, k) => `part.box${k} = { copy = "box", at = [${at.join()}] }`).join("\n")}`);
  return {
    step: () => world.step(),
    heights: () => places.map((_, k) => world.part(`box${k}`)?.at[1] ?? Number.NaN),
  };
}

async function rapier(places: readonly Vec3[]): Promise<Engine> {
  await RAPIER.init();
  const world = new RAPIER.World({ x: 0, y: -9.81, z: 0 });
  world.numSolverIterations = 4;
  world.createCollider(RAPIER.ColliderDesc.cuboid(500, 1, 500).setTranslation(0, -1, 0));
  const bodies = places.map((at) => {
    const body = world.createRigidBody(
      RAPIER.RigidBodyDesc.dynamic()
        .setTranslation(...at)
        .setCanSleep(false),
    );
    world.createCollider(RAPIER.ColliderDesc.cuboid(0.5, 0.5, 0.5), body);
    return body;
  });
  return { step: () => world.step(), heights: () => bodies.map((body) => body.translation().y) };
}

const places = boxes();
const runs = [
  { engine: await ninepin(places), name: "Ninepin", times: new Array<number>() },
  { engine: await rapier(places), name: `Rapier ${RAPIER.version()}`, times: new Array<number>() },
];
for (let turn = -WARM_TURNS; turn < TURNS; turn++) {
  for (const { engine, times } of runs) {
    for (let tick = 0; tick < TURN; tick++) {
      const taken = time(() => engine.step());
      if (turn >= 0) times.push(taken);
    }
  }
}

for (const { name, engine, times } of runs) {
  const sag = Math.max(...engine.heights().map((y, k) => (places[k]?.[1] ?? 0) - y));
  console.log(
    `${name}: ${median(times).toFixed(2)} ms a step, ${(sag * 1000).toFixed(1)} mm of sag`,
  );
}
const [own = 0, peer = 0] = runs.map(({ times }) => median(times));
const module = readFileSync(join(built("packages"), "bindings/engine_bg.wasm"));
console.log(
  `${places.length} boxes under Node ${process.version}: ratio ${(own / peer).toFixed(2)}, target ${MOST_RATIO}`,
);
console.log(`The module is ${module.length} bytes, and ${gzipSync(module).length} gzipped`);
