/** Reading a world, a match, a replay, or one side of a desync. */

import type { Sight } from "../bindings/engine.js";
import { floats, nameOf, parse } from "./engine.js";
import type {
  Action,
  AimLine,
  Being,
  Car,
  Changes,
  Creature,
  Fitting,
  Hit,
  Part,
  Piece,
  Quat,
  RayOptions,
  Soft,
  Vec3,
  Wave,
} from "./types.js";

export class Scene {
  readonly #sight: Sight;

  /** @internal */
  constructor(sight: Sight) {
    this.#sight = sight;
  }

  /** How many steps have been taken. In a match, the last few are predicted. */
  get tick(): number {
    return this.#sight.tick();
  }

  /** How many ticks there are in a second: 30, 60 or 120. */
  get tickRate(): number {
    return this.#sight.tickRate();
  }

  /**
   * Where to draw every part and every patch of the land, in id order: `POSE_LENGTH` numbers for each, which are its id, x, y, z,
   * and its rotation's x, y, z, w. In a match or a replay they lie between two ticks.
   */
  poses(): Float64Array {
    return this.#sight.poses();
  }

  /**
   * The same for just those that may have come or moved since the last call, in no order. The first tells of everything. In a world
   * or a match it costs nothing for what is at rest.
   */
  moved(): Float64Array {
    return this.#sight.moved();
  }

  /**
   * What has come, gone or changed its shape since the last call. The first tells of everything. What is put away has gone. In a
   * world or a match it costs nothing for what is at rest.
   */
  changes(): Changes {
    return parse<Changes>(this.#sight.changes());
  }

  /** The shapes of a thing's figure. */
  figure(figure: number): Piece[] {
    return parse<Piece[]>(this.#sight.figure(figure)).map((piece, k) => {
      const { form } = piece;
      if (form.shape !== "mesh" && form.shape !== "heights") return piece;
      const [numbers, indices] = [this.#sight.floats(figure, k), this.#sight.indices(figure, k)];
      Object.assign(
        form,
        form.shape === "mesh"
          ? { vertices: numbers, triangles: indices }
          : { heights: numbers, holes: indices },
      );
      return piece;
    });
  }

  /** The part with a name, if there is one. A player's is `playerN`. */
  part(name: string): Part | undefined {
    return parse<Part | null>(this.#sight.part(nameOf(name))) ?? undefined;
  }

  /** The nearest thing on a ray. A replay that plays from its track has nothing to meet. */
  castRay(from: Vec3, direction: Vec3, options: RayOptions = {}): Hit | undefined {
    const { reach, except, static: isStatic = false } = options;
    const hit = this.#sight.castRay(
      floats(from),
      floats(direction),
      reach === Infinity ? undefined : reach,
      except === undefined ? except : nameOf(except),
      isStatic,
    );
    return parse<Hit | null>(hit) ?? undefined;
  }

  beings(): Being[] {
    return parse<Being[] | null>(this.#sight.beings()) ?? [];
  }

  /** A replay that plays from its track has none. */
  cars(): Car[] {
    return parse<Car[] | null>(this.#sight.cars()) ?? [];
  }

  /** The steering wheels and the lit lamps of all cars. */
  fittings(): Fitting[] {
    return parse<Fitting[]>(this.#sight.fittings());
  }

  /** A replay that plays from its track has none. */
  creatures(): Creature[] {
    return parse<Creature[] | null>(this.#sight.creatures()) ?? [];
  }

  /** The ropes, cloths and soft solids, as they are on this tick. A track has their particles as parts instead. */
  softs(): Soft[] {
    const [numbers, all]: [Float64Array, Soft[]] = [this.#sight.softs(), []];
    let next = 0;
    const take = (count: number): Float64Array => numbers.subarray(next, (next += count));
    while (next < numbers.length) {
      const [id = 0, radius = 0, particles = 0, links = 0, faces = 0] = take(5);
      const places = take(3 * particles);
      all.push({
        id,
        radius,
        places,
        links: Uint16Array.from(take(2 * links)),
        faces: Uint16Array.from(take(3 * faces)),
      });
    }
    return all;
  }

  /** Those on the sea. */
  waves(): Wave[] {
    return parse<Wave[] | null>(this.#sight.waves()) ?? [];
  }

  /** Where an action that launches a gravity body would send it, for up to 12 s. With no aim it takes the being's own. */
  aimLine(being: string, action: string, aim?: Vec3): AimLine | undefined {
    const line = this.#sight.aimLine(
      nameOf(being),
      nameOf(action),
      aim ? floats(aim) : new Float64Array(),
    );
    return parse<AimLine | null>(line) ?? undefined;
  }

  /** One of a car's named points, in the world. */
  carPoint(car: string, point: string): { at: Vec3; rotation: Quat } | undefined {
    const pose = this.#sight.carPoint(nameOf(car), nameOf(point));
    return parse<{ at: Vec3; rotation: Quat } | null>(pose) ?? undefined;
  }

  /** The world's actions, and whether each is offered to the being with this name. */
  actions(being?: string): Action[] {
    return (
      parse<Action[] | null>(this.#sight.actions(being === undefined ? being : nameOf(being))) ?? []
    );
  }

  /** The game's own named figures. */
  scores(): [name: string, score: number][] {
    return parse<[string, number][]>(this.#sight.scores());
  }

  /** The ids of the parts that are still. */
  sleepers(): Uint32Array {
    return this.#sight.sleepers();
  }

  /** The height of the sea, if there is one. */
  get seaLevel(): number | undefined {
    return this.#sight.seaLevel();
  }

  /**
   * Eight numbers for each joint but a ragdoll's. Each end has its part's id and a place in that part's frame, or -1
   * and a place in the world.
   */
  joints(): Float64Array {
    return this.#sight.joints();
  }

  /** Seven numbers for each debug line near a place: its place in `LINE_KINDS`, and its two ends. */
  lines(centre: Vec3, reach: number): Float64Array {
    return this.#sight.lines(floats(centre), reach);
  }

  /** Gives its memory back at once, which the garbage collector would do later. It cannot be used after. */
  free(): void {
    this.#sight.free();
  }
}
