/** A car's brake and reverse lamps, drawn where they are lit. */

import type { Car } from "ninepin";
import * as THREE from "three";
import type { Placed } from "./things.js";

const LENS = new THREE.BoxGeometry();
/** Each with how far out it is and how wide, as shares of the body's width. */
const LAMPS = [
  { paint: lit(0xff2a1a), out: 0.38, width: 0.18, isOn: (car: Car) => car.brake > 0 },
  { paint: lit(0xffffff), out: 0.22, width: 0.1, isOn: (car: Car) => car.reverse },
];

function lit(color: number): THREE.Material {
  return new THREE.MeshBasicMaterial({ color, toneMapped: false });
}

export class Lamps extends THREE.Group {
  draw(cars: readonly Car[], placed: ReadonlyMap<number, Placed>): void {
    this.clear();
    for (const car of cars) {
      const [chassis, [length, height, width]] = [placed.get(car.id), car.size];
      if (!chassis) continue;
      for (const lamp of LAMPS.filter((it) => it.isOn(car))) {
        for (const side of [-1, 1]) {
          const lens = new THREE.Mesh(LENS, lamp.paint);
          lens.scale.set(length * 0.02, height * 0.22, width * lamp.width);
          lens.position.set(-length / 2, height / 5, side * width * lamp.out);
          lens.position.applyQuaternion(chassis.rotation).add(chassis.at);
          lens.quaternion.copy(chassis.rotation);
          this.add(lens);
        }
      }
    }
  }
}
