/** Every part's shapes. Those that are alike are drawn in one call. */

import type { Piece, Scene, Thing } from "ninepin";
import * as THREE from "three";
import { geometryOf } from "./geometry.js";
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

  constructor(scene: Scene, isGhost: boolean) {
    super();
    this.#scene = scene;
    this.#isGhost = isGhost;
  }

  /** Takes in what has come and gone. */
  recast(): void {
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
    for (const thing of added) this.#admit(thing);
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

  #admit(thing: Thing): void {
    const { id, figure, role } = thing;
    const placed = {
      thing,
      at: new THREE.Vector3(),
      rotation: new THREE.Quaternion(),
      tint: undefined,
    };
    this.placed.set(id, placed);
    if (figure === null || role === "sensor" || (role === "land" && this.#isGhost)) return;
    const pieces = this.#figures.get(figure) ?? this.#scene.figure(figure);
    this.#figures.set(figure, pieces);
    pieces.forEach((piece, k) => {
      const { rgb, opacity } = split(piece.colour ?? colourOf(thing));
      if (opacity === 0) return;
      const finish = { pattern: this.#patternOf(thing, piece), opacity };
      const key = [figure, k, finish.pattern, opacity].join();
      const batch = this.#batches.get(key) ?? this.#batchOf(piece, finish);
      this.#batches.set(key, batch);
      batch.members.set(placed, rgb);
    });
  }

  #patternOf({ role }: Thing, { colour }: Piece): Finish["pattern"] {
    if (this.#isGhost) return "ghost";
    if (role === "land" || role === "static") return colour === null ? "still" : "none";
    return role === "dynamic" && colour === null ? "moving" : "none";
  }

  #batchOf({ form, at, rotation }: Piece, finish: Finish): Batch {
    // The engine's own lists must not be moved with the piece, since another batch may be made of them.
    const own = form.shape === "mesh" ? { ...form, vertices: form.vertices.slice() } : form;
    const geometry = geometryOf(own, this.#scene.seaLevel);
    geometry
      .applyQuaternion(new THREE.Quaternion(...rotation))
      .translate(...at)
      .computeBoundingSphere();
    return { mesh: this.#meshOf(geometry, materialFor(form, finish), 1), members: new Map() };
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
