/** What a frame costs when an input comes 8 ticks late on every one, as 8 players walk among piles of 10 crates. */

import type { Snapshot, Vec3, World } from "ninepin";
import { loadPackage } from "../tests/support/built.js";
import { median, time } from "./timing.js";

const [PLAYERS, TICKS_LATE, SETTLING_TICKS] = [8, 8, 60];
const [BASE, SIDE, APART] = [4, 0.5, 4];
const [TURN, TURNS] = [5, 60];
const [MOST_RATIO, FRAME_MS] = [2.5, 8];

const ninepin = await loadPackage();

function corner(pile: number, piles: number): Vec3 {
  const across = Math.ceil(Math.sqrt(piles));
  return [(pile % across) * APART, 0, Math.floor(pile / across) * APART];
}

function worldFile(piles: number): string {
  const lines = [
    `design.crate = { solid = { shape = "box", size = [${SIDE}, ${SIDE}, ${SIDE}] }, body = { mass = 20, can_sleep = false, layer = "props" } }`,
    `layers.props.meets = ["solids", "props", "beings"]`,
    `part.ground = { at = [0, -1, 0], solid = { shape = "box", size = [1000, 2, 1000] } }`,
  ];
  for (let pile = 0; pile < piles; pile++) {
    const [x, , z] = corner(pile, piles);
    for (let row = 0; row < BASE; row++) {
      for (let place = 0; place < BASE - row; place++) {
        const at = [x + (place + row / 2) * SIDE, (row + 0.5) * SIDE, z];
        lines.push(`part.box${lines.length} = { copy = "crate", at = [${at.join()}] }`);
      }
    }
  }
  return lines.join("\n");
}

/** Players who walk on, and of whom one turns another way on every tick. */
class Walkers {
  readonly world: World;
  #tick = 0;

  constructor(piles: number, reuse: boolean) {
    this.world = ninepin.World.load(worldFile(piles));
    this.world.setReuse(reuse);
    const seats = Array.from({ length: PLAYERS }, (_, seat) => seat);
    this.world.step(Object.fromEntries(seats.map((seat) => [seat, { walk: 1 }])));
    for (const seat of seats) {
      const [x, , z] = corner(Math.floor((seat * piles) / PLAYERS), piles);
      this.world.setPose(`player${seat}`, [x + 0.75, 0, z - APART * 0.75]);
    }
    for (let tick = 0; tick < SETTLING_TICKS; tick++) this.step();
  }

  /** Steps on the true inputs. */
  step(): void {
    this.#tick += 1;
    const turn = Math.round(Math.sin(this.#tick ** 2) * 100) / 100;
    this.world.step({ [this.#tick % PLAYERS]: { walk: 1, turn } });
  }
}

/** Each frame restores, takes the 8 steps again and one more with a save after each, and hashes the confirmed tick. */
function framesOf(walkers: Walkers): () => void {
  const { world } = walkers;
  const saved: Snapshot[] = [world.save()];
  const frame = (): void => {
    if (saved[0]) world.restore(saved[0]);
    for (const snapshot of saved.splice(0)) snapshot.free();
    walkers.step();
    saved.push(world.save());
    world.hash();
    for (let tick = 0; tick < TICKS_LATE; tick++) {
      world.step();
      saved.push(world.save());
    }
  };
  for (let count = 0; count < TURN; count++) frame();
  return frame;
}

/** The median times of two jobs that take turns. */
function race(jobs: readonly (() => void)[]): number[] {
  const runs = jobs.map((job) => ({ job, times: new Array<number>() }));
  for (let turn = 0; turn < TURNS; turn++) {
    for (const { job, times } of runs) {
      for (let count = 0; count < TURN; count++) times.push(time(job));
    }
  }
  return runs.map(({ times }) => median(times));
}

/** The most props, to within 3%, whose median frame is short enough. */
function propsThatFit(reuse: boolean): number {
  const fits = (piles: number): boolean => {
    const walkers = new Walkers(piles, reuse);
    const frame = framesOf(walkers);
    const taken = median(Array.from({ length: 120 }, () => time(frame)));
    walkers.world.free();
    return taken <= FRAME_MS;
  };
  let [least, most] = [0, 8];
  while (fits(most)) [least, most] = [most, most * 2];
  while (most - least > Math.max(least >> 5, 1)) {
    const middle = (least + most) >> 1;
    if (fits(middle)) least = middle;
    else most = middle;
  }
  return least * 10;
}

const plain = new Walkers(100, false);
const [frame = 0, step = 0] = race([framesOf(new Walkers(100, true)), () => plain.step()]);
console.log(
  `A frame takes ${frame.toFixed(2)} ms and a plain step ${step.toFixed(2)}: ratio ${(frame / step).toFixed(2)}, target ${MOST_RATIO}`,
);
console.log(
  `Awake props in ${FRAME_MS} ms: ${propsThatFit(true)} with reuse, ${propsThatFit(false)} without`,
);
