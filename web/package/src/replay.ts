/** A recorded match. */

import { RawReplay } from "../bindings/engine.js";
import { bytesOf, checkLoaded, parse } from "./engine.js";
import { Scene } from "./scene.js";
import type { GameEvent } from "./types.js";

export interface ReplayInfo {
  /** The game, and the revisions. */
  readonly madeBy: string;
  readonly metadata: Readonly<Record<string, string>>;
  readonly firstTick: number;
  readonly lastTick: number;
  readonly players: number;
  /** Whether its recording was finished. */
  readonly isComplete: boolean;
  /** Each place where it is damaged. */
  readonly damage: readonly string[];
}

interface Status {
  readonly hash: string | null;
  readonly recordedHash: string;
  readonly problem: string | null;
}

/** The revision that made a replay simulates it again exactly. Any other plays its track, to within 2 mm. */
export class Replay extends Scene {
  readonly info: ReplayInfo;
  readonly #raw: RawReplay;

  private constructor(raw: RawReplay) {
    super(raw.sight());
    this.#raw = raw;
    this.info = parse<ReplayInfo>(raw.info());
  }

  /** Opens a replay at its first tick. */
  static open(file: Uint8Array): Replay {
    checkLoaded();
    return new Replay(new RawReplay(bytesOf(file)));
  }

  /** Goes to any of its ticks that is not damaged. With a fraction it goes to the next, and `poses` lie between the two. */
  seek(tick: number): void {
    this.#raw.seek(tick);
  }

  /** The first tick from this one on that can be gone to, which is past any damage there. */
  wholeAfter(tick: number): number | undefined {
    return this.#raw.wholeAfter(tick);
  }

  /** The hash of this tick as it was just simulated, unless it is from the track. */
  hash(): string | undefined {
    return this.#status().hash ?? undefined;
  }

  /** The hash that it had when it was recorded. */
  recordedHash(): string {
    return this.#status().recordedHash;
  }

  /** Why this tick is from the track, if it is. */
  problem(): string | undefined {
    return this.#status().problem ?? undefined;
  }

  /** The events from one tick to another. It takes no step, and does not move the replay. */
  events(from = this.tick, to = from): GameEvent[] {
    return parse<GameEvent[]>(this.#raw.events(from, to));
  }

  override free(): void {
    super.free();
    this.#raw.free();
  }

  #status(): Status {
    return parse<Status>(this.#raw.status());
  }
}
