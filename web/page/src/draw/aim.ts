/** Where a launch would go, as a line of dots. It is green if it ends in a zone, and red if on a mass. */

import type { AimLine } from "ninepin";
import * as THREE from "three";

const COLOURS = { open: 0xffffff, contact: 0xff5040, captured: 0x40ff90 };
/** A dot for each twentieth of a second. */
const STRIDE = 6;

export class AimLines extends THREE.Points<THREE.BufferGeometry, THREE.PointsMaterial> {
  constructor() {
    super(
      new THREE.BufferGeometry(),
      new THREE.PointsMaterial({ size: 5, sizeAttenuation: false, vertexColors: true, fog: false }),
    );
  }

  draw(lines: readonly AimLine[], origin: THREE.Vector3): void {
    this.visible = lines.length > 0;
    if (!this.visible) return;
    const dots = lines.flatMap(({ points, end }) =>
      points
        .filter((_, k) => k % STRIDE === 0)
        .map((at) => ({ at: new THREE.Vector3(...at).sub(origin), end })),
    );
    const colours = dots.flatMap(({ end }) => new THREE.Color(COLOURS[end]).toArray());
    this.geometry.dispose();
    this.geometry = new THREE.BufferGeometry().setFromPoints(dots.map((it) => it.at));
    this.geometry.setAttribute("color", new THREE.Float32BufferAttribute(colours, 3));
  }

  close(): void {
    this.geometry.dispose();
    this.material.dispose();
  }
}
