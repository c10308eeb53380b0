/** A world that you step yourself. */

import { Files, type RawSnapshot, RawWorld } from "../bindings/engine.js";
import { bytesOf, checkLoaded, floats, nameOf, parse, text } from "./engine.js";
import type { ImportedFiles } from "./importer.js";
import { type CarControls, type Input, rowsOf } from "./input.js";
import { Scene } from "./scene.js";
import type { GameEvent, Quat, Vec3 } from "./types.js";

const UNTURNED: Quat = [0, 0, 0, 1];

/** A saved tick. It shares with its world all that has not changed since. */
export class Snapshot {
  /** @internal */
  readonly raw: RawSnapshot;

  /** @internal */
  constructor(raw: RawSnapshot) {
    this.raw = raw;
  }

  /** Gives its memory back at once. Call it if you save on every tick. */
  free(): void {
    this.raw.free();
  }
}

export class World extends Scene {
  readonly #raw: RawWorld;

  private constructor(raw: RawWorld) {
    super(raw.sight());
    this.#raw = raw;
  }

  /** Loads a world file, with the models and pictures that it names. An error gives the line and the cause. */
  static load(file: string | Uint8Array, files?: ImportedFiles): World {
    checkLoaded();
    const beside = new Files();
    for (const [path, asset] of files?.assets ?? []) beside.add(path, asset);
    return new World(new RawWorld(bytesOf(file), beside));
  }

  /** The world file with all that it names, for `Session.local` or `World.load`. */
  setup(): Uint8Array {
    return this.#raw.setup();
  }

  /**
   * Takes a step of one tick, with inputs by seat. A seat joins with its first input, holds its controls until its
   * next, and leaves with `null`.
   */
  step(inputs: Readonly<Record<number, Input | null>> = {}): void {
    const rows = Object.entries(inputs).map(([seat, input]) => [seat, input && rowsOf(input)]);
    this.#raw.step(JSON.stringify(rows));
  }

  /** Has later steps take their inputs from an inputs file. */
  follow(inputsFile: string | Uint8Array): void {
    this.#raw.follow(bytesOf(inputsFile));
  }

  /** What happened in the last step. */
  events(): GameEvent[] {
    return parse<GameEvent[]>(this.#raw.events());
  }

  /** 16 hex digits, the same on every machine. */
  hash(): string {
    return this.#raw.hash();
  }

  save(): Snapshot {
    return new Snapshot(this.#raw.save());
  }

  /** A snapshot file, as `ninepin run --save` writes. */
  saveFile(): Uint8Array {
    return this.#raw.write();
  }

  /** Goes to a snapshot, or to a snapshot file, of the same world. */
  restore(snapshot: Snapshot | Uint8Array): void {
    if (snapshot instanceof Snapshot) this.#raw.restore(snapshot.raw);
    else this.#raw.read(bytesOf(snapshot));
  }

  /** Whether a step after `restore` keeps what has not changed from the timeline that it replaces. It starts on, and changes no result. */
  setReuse(reuse: boolean): void {
    this.#raw.setReuse(reuse);
  }

  /** Adds a copy of one of the file's designs, and gives its name. */
  spawn(design: string, at: Vec3, rotation = UNTURNED): string {
    return this.#raw.spawn(text("a design's name", design), floats(at), floats(rotation));
  }

  /** Adds a car of one of the file's vehicles, and gives its name. `remove` scraps it. */
  spawnCar(vehicle: string, at: Vec3, rotation = UNTURNED): string {
    return this.#raw.spawnCar(text("a vehicle's name", vehicle), floats(at), floats(rotation));
  }

  /** Sets some of a car's controls. They last until they are set again. */
  driveCar(car: string, controls: CarControls): void {
    for (const control of ["pedal", "throttle", "steer", "brake", "handbrake", "shift"] as const) {
      const value = controls[control];
      if (value !== undefined) this.#raw.driveCar(nameOf(car), control, Number(value));
    }
  }

  remove(part: string): void {
    this.#raw.remove(nameOf(part));
  }

  setPose(part: string, at: Vec3, rotation = UNTURNED): void {
    this.#raw.setPose(nameOf(part), floats(at), floats(rotation));
  }

  setVelocity(part: string, velocity: Vec3): void {
    this.#raw.setVelocity(nameOf(part), floats(velocity));
  }

  /** Strikes a part at its centre of mass, in N·s. */
  applyImpulse(part: string, impulse: Vec3): void {
    this.#raw.applyImpulse(nameOf(part), floats(impulse));
  }

  override free(): void {
    super.free();
    this.#raw.free();
  }
}
