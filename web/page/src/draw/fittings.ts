/** Cars' lit lamps, their beams and their steering wheels. */

import type { Fitting, Scene } from "ninepin";
import * as THREE from "three";
import { geometryOf } from "./geometry.js";
import { materialFor, split } from "./paint.js";
import type { Placed } from "./things.js";

/** A cone with its tip at the origin, which opens along +x. */
const BEAM = new THREE.Mesh(
  new THREE.ConeGeometry(1.2, 7, 16, 1, true).translate(0, -3.5, 0).rotateZ(Math.PI / 2),
  new THREE.MeshBasicMaterial({
    color: 0xfff5d0,
    transparent: true,
    opacity: 0.1,
    depthWrite: false,
  }),
);

export class Fittings extends THREE.Group {
  /** By figure. Copies share their geometries and materials. */
  readonly #made = new Map<number, THREE.Group>();

  draw(scene: Scene, placed: ReadonlyMap<number, Placed>): void {
    this.clear();
    for (const fitting of scene.fittings()) {
      const chassis = placed.get(fitting.car);
      if (!chassis) continue;
      const copy = (fitting.kind === "beam" ? BEAM : this.#figureOf(scene, fitting)).clone();
      copy.position.fromArray(fitting.at).applyQuaternion(chassis.rotation).add(chassis.at);
      copy.quaternion.fromArray(fitting.rotation).premultiply(chassis.rotation);
      this.add(copy);
    }
  }

  #figureOf(scene: Scene, { figure, kind }: Fitting): THREE.Object3D {
    const known = this.#made.get(figure);
    if (known) return known;
    const group = new THREE.Group();
    for (const { form, at, rotation, colour } of scene.figure(figure)) {
      if (form.shape === "heights") continue;
      const { rgb, opacity } = split(colour ?? "#333333");
      const material =
        kind === "steering_wheel"
          ? materialFor(form, { pattern: "none", opacity })
          : new THREE.MeshBasicMaterial({ toneMapped: false, side: THREE.DoubleSide });
      const mesh = new THREE.Mesh(geometryOf(form), Object.assign(material, { color: rgb }));
      mesh.position.fromArray(at);
      mesh.quaternion.fromArray(rotation);
      group.add(mesh);
    }
    this.#made.set(figure, group);
    return group;
  }
}
