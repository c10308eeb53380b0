/** Forms as triangles. */

import type { Form, Heights } from "ninepin";
import * as THREE from "three";
import { toCreasedNormals } from "three/addons/utils/BufferGeometryUtils.js";

/** Larger land is drawn from every second height, or fewer. */
const MOST_CELLS = 512;
/** Edges flatter than this are drawn smooth. Finding them is too slow for a large mesh. */
const CREASE = 0.6;
const MOST_CREASED = 150_000;

const GRASS = new THREE.Color(0x629a45);
const HEATH = new THREE.Color(0x86a04e);
const SAND = new THREE.Color(0xdcca98);
const ROCK = new THREE.Color(0x8a8178);
const DEEP = new THREE.Color(0x1679a8);

export function geometryOf(form: Form, seaLevel: number | undefined): THREE.BufferGeometry {
  if (form.shape === "sphere") return new THREE.SphereGeometry(form.radius, 32, 20);
  if (form.shape === "box") return new THREE.BoxGeometry(...form.size);
  if (form.shape === "heights") return land(form, seaLevel);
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

/** Its cells are cut along the same diagonal as the engine's. */
function land({ cell, columns, heights, holes }: Heights, sea = -Infinity): THREE.BufferGeometry {
  const rows = Math.floor(heights.length / Math.max(columns, 1));
  const stride = Math.ceil((Math.max(rows, columns, 2) - 1) / MOST_CELLS);
  const kept = (count: number): number[] =>
    Array.from({ length: Math.ceil((count - 1) / stride) + 1 }, (_, k) =>
      Math.min(k * stride, count - 1),
    );
  const [xs, zs, missing] = [kept(columns), kept(rows), new Set(holes)];
  const [places, triangles]: [number[], number[]] = [[], []];
  zs.forEach((z, row) => {
    xs.forEach((x, column) => {
      const [k, next] = [row * xs.length + column, xs.length];
      places.push(x * cell, heights[z * columns + x] ?? 0, z * cell);
      if (x < columns - 1 && z < rows - 1 && !missing.has(z * (columns - 1) + x)) {
        triangles.push(k, k + next, k + 1, k + 1, k + next, k + next + 1);
      }
    });
  });
  const mesh = new THREE.BufferGeometry().setIndex(triangles);
  mesh.setAttribute("position", new THREE.Float32BufferAttribute(places, 3)).computeVertexNormals();

  const [at, normals] = [mesh.getAttribute("position"), mesh.getAttribute("normal")];
  const colours = new THREE.Float32BufferAttribute(places.length, 3);
  const [colour, { smoothstep }] = [new THREE.Color(), THREE.MathUtils];
  for (let k = 0; k < at.count; k++) {
    const [x, overSea, z] = [at.getX(k), at.getY(k) - sea, at.getZ(k)];
    colour.copy(GRASS).lerp(HEATH, 0.3 + 0.3 * Math.sin(x * 0.19 + 2 * Math.sin(z * 0.13)));
    colour.lerp(SAND, 1 - smoothstep(overSea, 1, 1.9));
    colour.lerp(ROCK, 1 - smoothstep(normals.getY(k), 0.62, 0.85));
    colour.lerp(DEEP, 1 - smoothstep(overSea, -4, -0.3));
    colours.setXYZ(k, colour.r, colour.g, colour.b);
  }
  return mesh.setAttribute("color", colours);
}
