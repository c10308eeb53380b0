/** The sky. */

import * as THREE from "three";

export const SUN = new THREE.Vector3(0.45, 0.75, -0.48).normalize();
export const HORIZON = new THREE.Color(0xd3e6f2);
const ZENITH = new THREE.Color(0x4b93dc);
const NADIR = new THREE.Color(0x35597f);

/** It goes with the camera, behind all else. */
export function sky(): THREE.Mesh {
  const dome = new THREE.SphereGeometry(20, 24, 48);
  const places = dome.getAttribute("position");
  const colours = Array.from({ length: places.count }, (_, k) => {
    const up = places.getY(k) / 20;
    const share = up > 0 ? 1 - Math.exp(-4.5 * up) : THREE.MathUtils.smoothstep(-up, 0.03, 0.9);
    return HORIZON.clone()
      .lerp(up > 0 ? ZENITH : NADIR, share)
      .toArray();
  });
  dome.setAttribute("color", new THREE.Float32BufferAttribute(colours.flat(), 3));
  const paint = { vertexColors: true, side: THREE.BackSide, fog: false };
  const unseen = { depthTest: false, depthWrite: false };
  const mesh = new THREE.Mesh(dome, new THREE.MeshBasicMaterial({ ...paint, ...unseen }));
  mesh.renderOrder = -1;
  mesh.frustumCulled = false;
  return mesh;
}
