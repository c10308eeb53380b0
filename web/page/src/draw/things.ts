/** Every part's shapes. Those that are alike are drawn in one call. */

import type { Heights, Piece, Scene, Thing, Vec3 } from "ninepin";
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
  readonly members: Map<Placed, THREE.Color>;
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
  readonly #land = new Land();

  constructor(scene: Scene, isGhost: boolean) {
    super();
    this.#scene = scene;
    this.#isGhost = isGhost;
  }

  /** Takes in what has come and gone, and tells whether anything has come. */
  recast(): boolean {
    const { removed, added } = this.#scene.changes();
    for (const id of removed) {
      const placed = this.placed.get(id);
      for (const batch of this.#batches.values()) if (placed) batch.members.delete(placed);
      this.placed.delete(id);
    }
    for (const [key, { mesh, members }] of removed.length > 0 ? this.#batches : []) {
      if (members.size > 0) continue;
      discard(mesh);
      this.#batches.delete(key);
    }
    const cast = added.map((thing) => [thing, this.#piecesOf(thing)] as const);
    this.#land.take(cast.flatMap(([thing, pieces]) => (thing.role === "land" ? pieces : [])));
    for (const [thing, pieces] of cast) this.#admit(thing, pieces);
    return added.length > 0;
  }

  draw(): void {
    const [matrix, scale] = [new THREE.Matrix4(), this.#isGhost ? SWOLLEN : UNSCALED];
    for (const batch of this.#batches.values()) {
      if (batch.members.size > batch.mesh.instanceMatrix.count) this.#grow(batch);
      const { mesh, members } = batch;
      mesh.count = 0;
      for (const [{ at, rotation, tint }, colour] of members) {
        mesh.setMatrixAt(mesh.count, matrix.compose(at, rotation, scale));
        mesh.setColorAt(mesh.count++, tint ?? colour);
      }
      mesh.instanceMatrix.needsUpdate = true;
      if (mesh.instanceColor) mesh.instanceColor.needsUpdate = true;
    }
  }

  /** The nearest on a ray. */
  pick(caster: THREE.Raycaster): { thing: Thing; distance: number } | undefined {
    const hits = [...this.#batches.values()].flatMap(({ mesh, members }) => {
      mesh.computeBoundingSphere();
      const [hit] = caster.intersectObject(mesh);
      const thing = hit && [...members.keys()][hit.instanceId ?? 0]?.thing;
      return hit && thing ? [{ thing, distance: hit.distance }] : [];
    });
    return hits.toSorted((a, b) => a.distance - b.distance)[0];
  }

  /** How far a thing reaches from its own origin. */
  reachOf(placed: Placed): number {
    const own = [...this.#batches.values()].filter((batch) => batch.members.has(placed));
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
    this.placed.set(id, placed);
    pieces.forEach((piece, k) => {
      const { rgb, opacity } = split(piece.colour ?? colourOf(thing));
      if (opacity === 0) return;
      const finish = { pattern: this.#patternOf(thing, piece), opacity };
      const key = [figure, k, finish.pattern, opacity].join();
      const batch = this.#batches.get(key) ?? this.#batchOf(piece, finish, role === "land");
      this.#batches.set(key, batch);
      batch.members.set(placed, rgb);
    });
  }

  #patternOf({ role }: Thing, { colour }: Piece): Finish["pattern"] {
    if (this.#isGhost) return "ghost";
    if (role === "land" || role === "static") return colour === null ? "still" : "none";
    return role === "dynamic" && colour === null ? "moving" : "none";
  }

  #batchOf({ form, at, rotation }: Piece, finish: Finish, isLand: boolean): Batch {
    // The engine's own lists must not be moved with the piece, since another batch may be made of them.
    const own = form.shape === "mesh" ? { ...form, vertices: form.vertices.slice() } : form;
    const geometry = own.shape === "heights" ? this.#heightsOf(own, at, isLand) : geometryOf(own);
    geometry
      .applyQuaternion(new THREE.Quaternion(...rotation))
      .translate(...at)
      .computeBoundingSphere();
    return { mesh: this.#meshOf(geometry, materialFor(form, finish), 1), members: new Map() };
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
    batch.mesh = this.#meshOf(mesh.geometry, mesh.material, Math.ceil(members.size * 1.5));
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
