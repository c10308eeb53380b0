/** The sky and the sea. */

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

/** A level sheet, with ripples in its light alone. */
export class Sea extends THREE.Mesh<THREE.CircleGeometry, THREE.MeshPhongMaterial> {
  readonly seconds = { value: 0 };

  constructor() {
    const water = { color: 0x1679a8, specular: 0x555555, shininess: 120 };
    super(
      new THREE.CircleGeometry(1, 24).rotateX(-Math.PI / 2),
      new THREE.MeshPhongMaterial({
        ...water,
        transparent: true,
        opacity: 0.8,
        side: THREE.DoubleSide,
      }),
    );
    this.receiveShadow = true;
    this.material.onBeforeCompile = (shader) => {
      shader.uniforms["seconds"] = this.seconds;
      shader.fragmentShader = `uniform float seconds;\n${shader.fragmentShader}`.replace(
        "#include <normal_fragment_maps>",
        `vec2 at = (cameraPosition - vViewPosition * mat3(viewMatrix)).xz;
        vec2 slope = sin(at * 1.3 + 1.7 * sin(at.yx * 0.43) + seconds) + sin(at.yx * 2.9 - at * 1.1 - seconds * 1.6);
        slope *= 0.07 / (1.0 + 0.02 * length(vViewPosition));
        normal = normalize(mat3(viewMatrix) * vec3(slope.x, 1.0, slope.y));`,
      );
    };
  }
}
