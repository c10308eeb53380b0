/** What is no shape: joints, and the lines of contacts and areas. */

import { LINE_KINDS, type Scene } from "ninepin";
import * as THREE from "three";
import type { Stage } from "./stage.js";
import type { Placed } from "./things.js";

const COLOURS = {
  contact: 0xff2020,
  joint: 0xffe23c,
  sensor: 0x00e070,
  area: 0x00e070,
  gate: 0xdc5aff,
  seat: 0x3ce6e6,
};
/** The radius of a joint's pin, and of a rope. */
const PIN = 0.045;
const ROPE = 0.012;

/** A pin at each joint's anchors, and a rope between those that are apart. */
export class Joints extends THREE.Group {
  readonly #steel = new THREE.MeshPhongMaterial({ color: 0x3a4048, shininess: 60 });
  readonly #shapes = [
    new THREE.SphereGeometry(PIN, 10, 8),
    new THREE.CylinderGeometry(ROPE, ROPE, 1, 6),
  ];
  #meshes: THREE.InstancedMesh[] = [];

  draw(scene: Scene, placed: ReadonlyMap<number, Placed>, origin: THREE.Vector3): void {
    const numbers = scene.joints();
    const anchor = (k: number): THREE.Vector3 => {
      const [part, at] = [
        placed.get(numbers[k] ?? -1),
        new THREE.Vector3().fromArray(numbers, k + 1),
      ];
      return part ? at.applyQuaternion(part.rotation).add(part.at) : at.sub(origin);
    };
    const [pins, ropes] = this.#roomFor(numbers.length / 4);
    if (!pins || !ropes) return;
    const [matrix, turn] = [new THREE.Matrix4(), new THREE.Quaternion()];
    pins.count = ropes.count = 0;
    for (let k = 0; k < numbers.length; k += 8) {
      const [from, to] = [anchor(k), anchor(k + 4)];
      const length = from.distanceTo(to);
      pins.setMatrixAt(pins.count++, matrix.makeTranslation(from));
      if (length < PIN) continue;
      pins.setMatrixAt(pins.count++, matrix.makeTranslation(to));
      turn.setFromUnitVectors(THREE.Object3D.DEFAULT_UP, to.clone().sub(from).normalize());
      ropes.setMatrixAt(
        ropes.count++,
        matrix.compose(from.lerp(to, 0.5), turn, new THREE.Vector3(1, length, 1)),
      );
    }
    pins.instanceMatrix.needsUpdate = ropes.instanceMatrix.needsUpdate = true;
  }

  close(): void {
    for (const held of [this.#steel, ...this.#shapes, ...this.#meshes]) held.dispose();
  }

  #roomFor(count: number): THREE.InstancedMesh[] {
    if (count > (this.#meshes[0]?.instanceMatrix.count ?? 0)) {
      for (const mesh of this.#meshes) mesh.removeFromParent().dispose();
      this.#meshes = this.#shapes.map((shape) =>
        Object.assign(new THREE.InstancedMesh(shape, this.#steel, count), {
          castShadow: true,
          frustumCulled: false,
        }),
      );
      this.add(...this.#meshes);
    }
    return this.#meshes;
  }
}

/** They show through everything. A contact has a dot too, since its normal is short. */
export class Lines extends THREE.Group {
  readonly #lines = new THREE.LineSegments(
    new THREE.BufferGeometry(),
    new THREE.LineBasicMaterial({ vertexColors: true, depthTest: false, transparent: true }),
  );
  readonly #dots = new THREE.Points(
    new THREE.BufferGeometry(),
    new THREE.PointsMaterial({
      color: COLOURS.contact,
      size: 5,
      sizeAttenuation: false,
      depthTest: false,
      transparent: true,
    }),
  );

  constructor() {
    super();
    this.add(this.#lines, this.#dots);
    this.renderOrder = 1;
  }

  draw(scene: Scene, { overlays, camera }: Stage): void {
    this.visible = overlays.contacts || overlays.areas;
    if (!this.visible) return;
    const numbers = scene.lines(camera.focus.toArray(), 60 + camera.distance);
    const [ends, colours, dots]: [number[], number[], number[]] = [[], [], []];
    for (let k = 0; k < numbers.length; k += 7) {
      const kind = LINE_KINDS[numbers[k] ?? 0] ?? "contact";
      if (!(kind === "contact" || kind === "joint" ? overlays.contacts : overlays.areas)) continue;
      const end = (at: number): number[] =>
        new THREE.Vector3().fromArray(numbers, at).sub(camera.origin).toArray();
      const colour = new THREE.Color(COLOURS[kind]).toArray();
      ends.push(...end(k + 1), ...end(k + 4));
      colours.push(...colour, ...colour);
      if (kind === "contact") dots.push(...end(k + 1));
    }
    for (const drawn of [this.#lines, this.#dots]) drawn.geometry.dispose();
    this.#lines.geometry = geometryAt(ends).setAttribute(
      "color",
      new THREE.Float32BufferAttribute(colours, 3),
    );
    this.#dots.geometry = geometryAt(dots);
  }

  close(): void {
    for (const { geometry, material } of [this.#lines, this.#dots]) {
      geometry.dispose();
      material.dispose();
    }
  }
}

function geometryAt(places: number[]): THREE.BufferGeometry {
  return new THREE.BufferGeometry().setAttribute(
    "position",
    new THREE.Float32BufferAttribute(places, 3),
  );
}
