/** All that is drawn of one scene. */

import { type AimLine, type Being, type Scene, type Thing } from "ninepin";
import * as THREE from "three";
import { AimLines } from "./aim.js";
import { Fittings } from "./fittings.js";
import { type Label, Labels } from "./labels.js";
import { Joints, Lines } from "./overlays.js";
import { colourOfBeing, GHOST, MARKED, SLEEP } from "./paint.js";
import { Person } from "./person.js";
import { Sea } from "./sea.js";
import { Softs } from "./softs.js";
import type { Stage } from "./stage.js";
import { type Placed, Things } from "./things.js";

export class Picture {
  /** The names of the parts to pick out. */
  marked: ReadonlySet<string> = new Set();
  aimLines: readonly AimLine[] = [];
  readonly #stage: Stage;
  readonly #scene: Scene;
  readonly #isGhost: boolean;
  readonly #things: Things;
  readonly #group = new THREE.Group();
  readonly #people = new Map<number, Person>();
  readonly #joints = new Joints();
  readonly #fittings = new Fittings();
  readonly #lines = new Lines();
  readonly #labels = new Labels();
  readonly #sea = new Sea();
  readonly #softs = new Softs();
  readonly #aim = new AimLines();
  /** What every thing's place and tint depend on, as it was on the last frame. */
  #setting = "";

  /** A ghost is in wire, to lie over another. */
  constructor(stage: Stage, scene: Scene, isGhost = false) {
    this.#stage = stage;
    this.#scene = scene;
    this.#isGhost = isGhost;
    this.#things = new Things(scene, isGhost);
    this.#group.add(
      this.#things,
      ...(isGhost
        ? []
        : [this.#joints, this.#fittings, this.#lines, this.#sea, this.#softs, this.#aim]),
    );
    stage.scene.add(this.#group);
    stage.labels.append(this.#labels.node);
  }

  /** The being with the id `own` has no label. */
  update(now: number, own?: number): void {
    const { camera } = this.#stage;
    camera.settle();
    this.#things.recast();
    const { sleep } = this.#stage.overlays;
    const setting = JSON.stringify([camera.origin, sleep, ...this.marked]);
    const isAnew = setting !== this.#setting;
    this.#setting = setting;
    this.#things.place(this.#scene.moved(), camera.origin);
    if (isAnew || sleep) this.#things.place(this.#scene.poses(), camera.origin);
    const beings = this.#scene.beings();
    this.#things.draw(this.#tints(beings));
    const cars = this.#scene.cars();
    this.#drawPeople(beings, new Map(cars.map((car) => [car.id, car.size[2]])));
    this.#fittings.draw(this.#scene, this.#things.placed);
    this.#joints.draw(this.#scene, this.#things.placed, camera.origin);
    this.#lines.draw(this.#scene, this.#stage);
    this.#softs.draw(this.#scene.softs(), this.#things.placed, camera.origin);
    this.#aim.draw(this.aimLines, camera.origin);
    this.#sea.draw(this.#scene, camera, now);
    if (!this.#isGhost) this.#label(beings.filter((it) => it.id !== own));
  }

  /** Where a camera looks to follow a being, in the world, and the way that it faces. The camera takes its up. */
  headOf({ id, eye, height }: Being): { at: THREE.Vector3; heading: number } | undefined {
    const placed = this.#things.placed.get(id);
    if (!placed) return undefined;
    const { camera } = this.#stage;
    const at = new THREE.Vector3(...eye)
      .setY(eye[1] + height * 0.186)
      .applyQuaternion(placed.rotation);
    return { at: at.add(placed.at).add(camera.origin), heading: camera.leanWith(placed.rotation) };
  }

  /** The part under the pointer. */
  pick(): Thing | undefined {
    const caster = this.#stage.camera.raycaster();
    if (!caster) return undefined;
    let nearest = this.#things.pick(caster);
    for (const [id, person] of this.#people) {
      const [[hit], thing] = [caster.intersectObject(person), this.#things.placed.get(id)?.thing];
      if (hit && thing && person.visible && hit.distance < (nearest?.distance ?? Infinity)) {
        nearest = { thing, distance: hit.distance };
      }
    }
    return nearest?.thing.role === "land" ? undefined : nearest?.thing;
  }

  /** Has the camera look at a part, if it is there. */
  frame(name: string): boolean {
    const placed = [...this.#things.placed.values()].find((it) => it.thing.name === name);
    if (placed) this.#look(placed.at, Math.max(this.#things.reachOf(placed), 0.5) * 2);
    return placed !== undefined;
  }

  /** Has it look at most of what moves, or else at all that there is. One stray part does not draw it away. */
  frameAll(): boolean {
    const all = [...this.#things.placed.values()];
    const moving = all.filter(({ thing }) => !["land", "static"].includes(thing.role));
    const places = (moving.length > 0 ? moving : all).map((it) => it.at);
    if (places.length === 0) return false;
    const middle = (axis: number): number =>
      share(
        places.map((at) => at.getComponent(axis)),
        0.5,
      );
    const centre = new THREE.Vector3(middle(0), middle(1), middle(2));
    this.#look(
      centre,
      Math.max(
        share(
          places.map((at) => at.distanceTo(centre)),
          0.85,
        ),
        7,
      ),
    );
    return true;
  }

  close(): void {
    this.#group.removeFromParent();
    this.#labels.node.remove();
    for (const held of [this.#things, this.#joints, this.#lines, this.#sea, this.#softs, this.#aim])
      held.close();
    for (const person of this.#people.values()) person.shirt.dispose();
  }

  #look(at: THREE.Vector3, radius: number): void {
    const { camera } = this.#stage;
    camera.frame(at.clone().add(camera.origin), radius);
  }

  #tints(beings: readonly Being[]): (thing: Thing) => THREE.Color | undefined {
    const sleepers = this.#stage.overlays.sleep ? new Set(this.#scene.sleepers()) : undefined;
    const shirts = new Map(beings.map((it) => [it.id, new THREE.Color(colourOfBeing(it))]));
    return ({ id, name, role, parent, colour }) => {
      if (this.marked.has(name)) return this.#isGhost ? MARKED.ghost : MARKED.solid;
      if (this.#isGhost) return GHOST;
      if (sleepers && role !== "land" && role !== "static")
        return sleepers.has(id) ? SLEEP.asleep : SLEEP.awake;
      return role === "limb" && colour === null ? shirts.get(parent ?? -1) : undefined;
    };
  }

  #drawPeople(beings: readonly Being[], carWidths: ReadonlyMap<number, number>): void {
    const here = new Set(beings.map((it) => it.id));
    for (const [id, person] of this.#people) {
      if (here.has(id)) continue;
      person.removeFromParent().shirt.dispose();
      this.#people.delete(id);
    }
    for (const being of beings) {
      const placed = this.#things.placed.get(being.id);
      if (placed?.thing.figure !== null) continue;
      const person = this.#people.get(being.id) ?? new Person(this.#isGhost);
      if (!person.parent) this.#group.add(person);
      this.#people.set(being.id, person);
      person.visible = being.mode !== "limp";
      person.position.copy(placed.at);
      person.quaternion.copy(placed.rotation);
      person.shirt.color.set(
        placed.tint ?? placed.thing.colour?.slice(0, 7) ?? colourOfBeing(being),
      );
      person.pose(being, this.#scene.tick / this.#scene.tickRate);
      const seat = (being.mode === "seated" ? being.sitsOn : null) ?? -1;
      const [chassis, width] = [this.#things.placed.get(seat), carWidths.get(seat)];
      if (chassis && width !== undefined) person.rideIn(chassis.rotation, width);
    }
  }

  #label(beings: readonly Being[]): void {
    const over = (placed: Placed, by: number): THREE.Vector3 =>
      placed.at.clone().addScaledVector(this.#stage.camera.lens.up, by);
    const labels = beings.flatMap((being): Label[] => {
      const placed = this.#things.placed.get(being.id);
      return placed ? [[being.name, over(placed, being.pelvis[1] + being.height * 0.55)]] : [];
    });
    for (const { id, gait } of this.#scene.creatures()) {
      const placed = this.#things.placed.get(id);
      if (placed && ["stalking", "fleeing", "charging"].includes(gait))
        labels.push([gait, over(placed, 2.2)]);
    }
    for (const placed of this.marked.size > 0 ? this.#things.placed.values() : []) {
      const { name, role } = placed.thing;
      if (!this.marked.has(name) || role === "being") continue;
      labels.push([name, over(placed, Math.min(this.#things.reachOf(placed), 2))]);
    }
    this.#labels.show(labels, this.#stage.camera.lens);
  }
}

/** The number that this share of some are no more than. */
function share(numbers: readonly number[], of: number): number {
  return numbers.toSorted((a, b) => a - b)[Math.floor((numbers.length - 1) * of)] ?? 0;
}
