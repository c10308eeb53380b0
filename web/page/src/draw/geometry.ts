/** Forms as triangles. */

import type { Form, Heights } from "ninepin";
import * as THREE from "three";
import { toCreasedNormals } from "three/addons/utils/BufferGeometryUtils.js";

/** Edges flatter than this are drawn smooth. Finding them is too slow for a large mesh. */
const CREASE = 0.6;
const MOST_CREASED = 150_000;

export function geometryOf(form: Exclude<Form, Heights>): THREE.BufferGeometry {
  if (form.shape === "sphere") return new THREE.SphereGeometry(form.radius, 32, 20);
  if (form.shape === "box") return new THREE.BoxGeometry(...form.size);
  if (form.shape === "mesh") {
    const mesh = new THREE.BufferGeometry()
      .setAttribute("position", new THREE.BufferAttribute(form.vertices, 3))
      .setIndex(new THREE.BufferAttribute(form.triangles, 1));
    if (form.triangles.length <= MOST_CREASED) return toCreasedNormals(mesh, CREASE);
    mesh.computeVertexNormals();
    return mesh;
  }
  const { radius, height } = form;
  return form.shape === "capsule"
    ? new THREE.CapsuleGeometry(radius, Math.max(height - 2 * radius, 0), 6, 16)
    : new THREE.CylinderGeometry(radius, radius, height, radius > 2 ? 72 : 28);
}
