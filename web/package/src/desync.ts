/** What a host keeps of a desync. */

import { RawDesync } from "../bindings/engine.js";
import { bytesOf, checkLoaded, parse } from "./engine.js";
import { Scene } from "./scene.js";

/** One value, as the host had it (`a`) and as the client did (`b`). */
export interface Difference {
  readonly path: string;
  readonly a: string;
  readonly b: string;
  /** For numbers, the gap in units of the last place. */
  readonly ulps?: number;
}

/** The first bad tick of a desync, on both sides. */
export interface Desync {
  readonly host: Scene;
  readonly client: Scene;
  /** Who the client was. */
  readonly peer: string;
  readonly madeBy: string;
  readonly tick: number;
  readonly hashes: readonly [host: string, client: string];
  /** How many values differ. */
  readonly count: number;
  /** The first 1,000 of them. */
  readonly differences: readonly Difference[];
  /** The names of the parts that differ. */
  readonly parts: readonly string[];
}

export const Desync = {
  /** Opens a bundle, of any game. */
  open(file: Uint8Array): Desync {
    checkLoaded();
    const raw = new RawDesync(bytesOf(file));
    const sides = { host: new Scene(raw.sight(false)), client: new Scene(raw.sight(true)) };
    const report = parse<Omit<Desync, keyof typeof sides>>(raw.report());
    raw.free();
    return { ...report, ...sides };
  },
};
