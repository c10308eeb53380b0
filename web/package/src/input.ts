/** A player's controls. The engine reads them as it does a row of an inputs file, so every machine gets the same bits. */

import type { KeyBinding } from "./engine.js";
import type { Vec3 } from "./types.js";

type Value = boolean | number | string | readonly number[];

/** A car's controls. */
export interface CarControls {
  /** The one pedal of an arcade car. It is from -1 to 1, as are `throttle` and `steer`, which is to the left. */
  readonly pedal?: number;
  readonly throttle?: number;
  readonly steer?: number;
  /** From 0 to 1. */
  readonly brake?: number;
  readonly handbrake?: boolean;
  /** A gear up with 1, or down with -1. It happens once. */
  readonly shift?: number;
}

/** What is left out is at rest. A car's controls count in its driving seat. */
export interface Input extends CarControls {
  /** From -1 to 1, as are `turn` and `strafe`, which are to the left. */
  readonly walk?: number;
  readonly turn?: number;
  readonly strafe?: number;
  /** The way to face at once, where the world lets beings strafe. At 0 it is +z, and at π/2 +x. */
  readonly heading?: number | undefined;
  /** Where to go in its own frame: to the left, up and forward. It is how a being swims and flies. */
  readonly propel?: Vec3;
  readonly run?: boolean;
  readonly crouch?: boolean;
  /** Whether the jump's button is still down. Letting it go cuts the jump short. */
  readonly holdJump?: boolean;
  /** These three happen once. */
  readonly jump?: boolean;
  readonly sit?: boolean;
  readonly action?: string | undefined;
  /** A place that the eye's ray runs through. */
  readonly aim?: Vec3 | undefined;
  /** The game's own controls, by their keys in an inputs file. */
  readonly game?: Readonly<Record<string, Value>>;
  /** Or those of its `keys` that act now. */
  readonly keys?: readonly KeyBinding[];
}

export function rowsOf({ game, keys = [], holdJump, ...controls }: Input): string[] {
  const entries = Object.entries<Value | null | undefined>({
    ...controls,
    hold_jump: holdJump,
    ...game,
  });
  const pairs = entries.flatMap(([key, value]) =>
    value === undefined || value === null
      ? []
      : [`${JSON.stringify(key)} = ${written(key, value)}`],
  );
  return [pairs.join(", "), ...keys.map((key) => key.row)];
}

function written(key: string, value: Value): string {
  if (typeof value === "object") return `[${Array.from(value, (it) => written(key, it)).join()}]`;
  if (typeof value !== "number") return JSON.stringify(value);
  if (!Number.isFinite(value)) throw new RangeError(`\`${key}\` is not a finite number`);
  return String(value);
}
