/** Ropes as tubes, and cloths and soft solids as their faces. */

import type { Soft } from "ninepin";
import * as THREE from "three";
import { colourOf, split } from "./paint.js";
import type { Placed } from "./things.js";

const SIDES = 6;

type Mesh = THREE.Mesh<THREE.BufferGeometry, THREE.MeshPhongMaterial>;

/** A ring of points about each particle, joined along each link. */
function tube(
  points: readonly THREE.Vector3[],
  { links, radius }: Soft,
): [THREE.Vector3[], number[]] {
  const [along, aside] = [new THREE.Vector3(), new THREE.Vector3(0.31, 0.12, 0.94)];
  const rings = points.flatMap((at, k) => {
    along.subVectors(points[k + 1] ?? at, points[k - 1] ?? at).normalize();
    aside.projectOnPlane(along).setLength(radius);
    return Array.from({ length: SIDES }, (_, side) =>
      aside
        .clone()
        .applyAxisAngle(along, (2 * Math.PI * side) / SIDES)
        .add(at),
    );
  });
  const faces: number[] = [];
  for (let k = 0; k < links.length; k += 2) {
    const [from, to] = [(links[k] ?? 0) * SIDES, (links[k + 1] ?? 0) * SIDES];
    for (let side = 0; side < SIDES; side++) {
      const next = (side + 1) % SIDES;
      faces.push(from + side, from + next, to + next, from + side, to + next, to + side);
    }
  }
  return [rings, faces];
}

export class Softs extends THREE.Group {
  readonly #meshes = new Map<number, Mesh>();

  draw(softs: readonly Soft[], placed: ReadonlyMap<number, Placed>, origin: THREE.Vector3): void {
    this.#keep(new Set(softs.map((it) => it.id).filter((id) => placed.has(id))));
    for (const soft of softs) {
      const part = placed.get(soft.id);
      if (!part) continue;
      const points = Array.from({ length: soft.places.length / 3 }, (_, k) =>
        new THREE.Vector3().fromArray(soft.places, 3 * k).sub(origin),
      );
      const [corners, faces] =
        soft.faces.length > 0 ? [points, [...soft.faces]] : tube(points, soft);
      const mesh = this.#meshes.get(soft.id) ?? this.#add(soft.id);
      mesh.geometry.dispose();
      mesh.geometry = new THREE.BufferGeometry().setFromPoints(corners).setIndex(faces);
      mesh.geometry.computeVertexNormals();
      mesh.material.color.copy(part.tint ?? split(colourOf(part.thing)).rgb);
    }
  }

  close(): void {
    this.#keep(new Set());
  }

  #add(id: number): Mesh {
    const mesh = new THREE.Mesh(
      new THREE.BufferGeometry(),
      new THREE.MeshPhongMaterial({ side: THREE.DoubleSide }),
    );
    mesh.castShadow = true;
    this.#meshes.set(id, mesh);
    this.add(mesh);
    return mesh;
  }

  #keep(ids: ReadonlySet<number>): void {
    for (const [id, mesh] of this.#meshes) {
      if (ids.has(id)) continue;
      mesh.removeFromParent().geometry.dispose();
      mesh.material.dispose();
      this.#meshes.delete(id);
    }
  }
}
