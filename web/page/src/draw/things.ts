/** Every part's shapes. Those that are alike are drawn in one call, and only those that change are written again. */

import { type Heights, type Piece, POSE_LENGTH, type Scene, type Thing, type Vec3 } from "ninepin";
import * as THREE from "three";
import { geometryOf } from "./geometry.js";
import { Land } from "./land.js";
import { colourOf, type Finish, materialFor, split } from "./paint.js";

/** A thing, and where it is drawn on this frame, from the camera's origin. */
export interface Placed {
  readonly thing: Thing;
  readonly at: THREE.Vector3;
  readonly rotation: THREE.Quaternion;
  /** In place of its own colours. */
  tint: THREE.Color | undefined;
}

type Mesh = THREE.InstancedMesh<THREE.BufferGeometry, THREE.Material>;

/** One piece of one figure, for all the things that have it. */
interface Batch {
  mesh: Mesh;
  readonly key: string;
  /** In the order of the mesh's instances. */
  readonly members: Member[];
}

/** One piece of one thing. */
interface Member {
  readonly placed: Placed;
  readonly colour: THREE.Color;
  readonly batch: Batch;
  instance: number;
}

const UNSCALED = new THREE.Vector3(1, 1, 1);
/** So that a ghost's wires stand clear of a solid in the same place. */
const SWOLLEN = new THREE.Vector3(1.02, 1.02, 1.02);

export class Things extends THREE.Group {
  readonly placed = new Map<number, Placed>();
  readonly #scene: Scene;
  readonly #isGhost: boolean;
  readonly #figures = new Map<number, Piece[]>();
  readonly #batches = new Map<string, Batch>();
  readonly #members = new Map<Placed, Member[]>();
  /** Those whose instances are out of date. */
  readonly #stale = new Set<Placed>();
  readonly #land = new Land();

  constructor(scene: Scene, isGhost: boolean) {
    super();
    this.#scene = scene;
    this.#isGhost = isGhost;
  }

  /** Takes in what has come and gone. */
  recast(): void {
    const { removed, added } = this.#scene.changes();
    for (const id of removed) this.#dismiss(id);
    const cast = added.map((thing) => [thing, this.#piecesOf(thing)] as const);
    this.#land.take(cast.flatMap(([thing, pieces]) => (thing.role === "land" ? pieces : [])));
    for (const [thing, pieces] of cast) this.#admit(thing, pieces);
  }

  /** Takes in some poses, as `Scene.poses` lists them. */
  place(poses: Float64Array, origin: THREE.Vector3): void {
    for (let k = 0; k < poses.length; k += POSE_LENGTH) {
      const placed = this.placed.get(poses[k] ?? -1);
      if (!placed) continue;
      placed.at.fromArray(poses, k + 1).sub(origin);
      placed.rotation.fromArray(poses, k + 4);
      this.#stale.add(placed);
    }
  }

  /** Tints and writes the things that have come or been placed since the last call. */
  draw(tintOf: (thing: Thing) => THREE.Color | undefined): void {
    const [matrix, scale] = [new THREE.Matrix4(), this.#isGhost ? SWOLLEN : UNSCALED];
    const written = new Map<Mesh, [first: number, last: number]>();
    for (const placed of this.#stale) {
      placed.tint = tintOf(placed.thing);
      matrix.compose(placed.at, placed.rotation, scale);
      for (const { batch, instance, colour } of this.#members.get(placed) ?? []) {
        batch.mesh.setMatrixAt(instance, matrix);
        batch.mesh.setColorAt(instance, placed.tint ?? colour);
        const [first, last] = written.get(batch.mesh) ?? [instance, instance];
        written.set(batch.mesh, [Math.min(first, instance), Math.max(last, instance)]);
      }
    }
    this.#stale.clear();
    for (const [{ instanceMatrix, instanceColor }, [first, last]] of written) {
      for (const list of instanceColor ? [instanceMatrix, instanceColor] : [instanceMatrix]) {
        list.addUpdateRange(first * list.itemSize, (last + 1 - first) * list.itemSize);
        list.needsUpdate = true;
      }
    }
  }

  /** The nearest on a ray. */
  pick(caster: THREE.Raycaster): { thing: Thing; distance: number } | undefined {
    const hits = [...this.#batches.values()].flatMap(({ mesh, members }) => {
      mesh.computeBoundingSphere();
      const [hit] = caster.intersectObject(mesh);
      const thing = hit && members[hit.instanceId ?? 0]?.placed.thing;
      return hit && thing ? [{ thing, distance: hit.distance }] : [];
    });
    return hits.toSorted((a, b) => a.distance - b.distance)[0];
  }

  /** How far a thing reaches from its own origin. */
  reachOf(placed: Placed): number {
    const own = (this.#members.get(placed) ?? []).map((member) => member.batch);
    const balls = own.map(({ mesh }) => mesh.geometry.boundingSphere ?? new THREE.Sphere());
    return balls.reduce((most, ball) => Math.max(most, ball.center.length() + ball.radius), 0);
  }

  close(): void {
    for (const { mesh } of this.#batches.values()) discard(mesh);
  }

  /** A patch of land is not kept, since no other thing has its figure. */
  #piecesOf({ figure, role }: Thing): Piece[] {
    if (figure === null || role === "sensor" || (role === "land" && this.#isGhost)) return [];
    const pieces = this.#figures.get(figure) ?? this.#scene.figure(figure);
    if (role !== "land") this.#figures.set(figure, pieces);
    return pieces;
  }

  #admit(thing: Thing, pieces: readonly Piece[]): void {
    const { id, figure, role } = thing;
    const placed = {
      thing,
      at: new THREE.Vector3(),
      rotation: new THREE.Quaternion(),
      tint: undefined,
    };
    const own: Member[] = [];
    this.placed.set(id, placed);
    this.#members.set(placed, own);
    this.#stale.add(placed);
    pieces.forEach((piece, k) => {
      const { rgb, opacity } = split(piece.colour ?? colourOf(thing));
      if (opacity === 0) return;
      const finish = { pattern: this.#patternOf(thing, piece), opacity };
      const key = [figure, k, finish.pattern, opacity].join();
      const batch = this.#batches.get(key) ?? this.#batchOf(key, piece, finish, role === "land");
      this.#batches.set(key, batch);
      const member = { placed, colour: rgb, batch, instance: batch.members.length };
      own.push(member);
      if (batch.members.push(member) > batch.mesh.instanceMatrix.count) this.#grow(batch);
      batch.mesh.count = batch.members.length;
    });
  }

  /** The last instance of each of its batches takes its place there. */
  #dismiss(id: number): void {
    const placed = this.placed.get(id);
    if (!placed) return;
    for (const member of this.#members.get(placed) ?? []) {
      const { mesh, members, key } = member.batch;
      const last = members.pop();
      if (last && last !== member) {
        members[(last.instance = member.instance)] = last;
        this.#stale.add(last.placed);
      }
      mesh.count = members.length;
      if (members.length > 0) continue;
      discard(mesh);
      this.#batches.delete(key);
    }
    this.placed.delete(id);
    this.#members.delete(placed);
  }

  #patternOf({ role }: Thing, { colour }: Piece): Finish["pattern"] {
    if (this.#isGhost) return "ghost";
    if (role === "land" || role === "static") return colour === null ? "still" : "none";
    return role === "dynamic" && colour === null ? "moving" : "none";
  }

  #batchOf(key: string, { form, at, rotation }: Piece, finish: Finish, isLand: boolean): Batch {
    // The engine's own lists must not be moved with the piece, since another batch may be made of them.
    const own = form.shape === "mesh" ? { ...form, vertices: form.vertices.slice() } : form;
    const geometry = own.shape === "heights" ? this.#heightsOf(own, at, isLand) : geometryOf(own);
    geometry
      .applyQuaternion(new THREE.Quaternion(...rotation))
      .translate(...at)
      .computeBoundingSphere();
    return { mesh: this.#meshOf(geometry, materialFor(form, finish), 1), key, members: [] };
  }

  /** A heightfield that is some part's solid is a land of its own. */
  #heightsOf(form: Heights, at: Vec3, isLand: boolean): THREE.BufferGeometry {
    const { seaLevel } = this.#scene;
    if (isLand) return this.#land.geometryOf(form, at, seaLevel);
    return new Land().take([{ form, at: [0, 0, 0] }]).geometryOf(form, [0, 0, 0], seaLevel);
  }

  #grow(batch: Batch): void {
    const { mesh, members } = batch;
    mesh.removeFromParent().dispose();
    batch.mesh = this.#meshOf(mesh.geometry, mesh.material, Math.ceil(members.length * 1.5));
    for (const { placed } of members) this.#stale.add(placed);
  }

  #meshOf(geometry: THREE.BufferGeometry, material: THREE.Material, room: number): Mesh {
    const mesh = new THREE.InstancedMesh(geometry, material, room);
    mesh.castShadow = !material.transparent && !this.#isGhost;
    mesh.receiveShadow = true;
    mesh.frustumCulled = false;
    this.add(mesh);
    return mesh;
  }
}

function discard(mesh: Mesh): void {
  mesh.removeFromParent().dispose();
  mesh.geometry.dispose();
  mesh.material.dispose();
}
