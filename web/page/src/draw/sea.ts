/** The sea: a sheet that goes with the camera, with the world's waves in it and ripples in its light. */

import type { Scene } from "ninepin";
import * as THREE from "three";
import type { Camera } from "./camera.js";

const MOST_WAVES = 8;
const RINGS = 110;
/** Its rings grow apart, from this radius out to the horizon. */
const INNERMOST = 0.002;

/** Each wave is its way over its length, its phase at the origin, and half its height. They fade where the sheet is too coarse. */
const WAVES = `uniform vec4 waves[${MOST_WAVES}];
vec3 swell(vec2 at, float away) {
  vec3 sum = vec3(0.0);
  for (int k = 0; k < ${MOST_WAVES}; k++) {
    float phase = dot(waves[k].xy, at) + waves[k].z;
    float size = waves[k].w * (1.0 - smoothstep(25.0, 60.0, away * length(waves[k].xy)));
    sum += size * vec3(waves[k].xy * cos(phase), sin(phase));
  }
  return sum;
}
`;

function sheet(): THREE.BufferGeometry {
  const disc = new THREE.RingGeometry(1, 1 + RINGS, 96, RINGS).rotateX(-Math.PI / 2);
  const [places, at] = [disc.getAttribute("position"), new THREE.Vector3()];
  for (let k = 0; k < places.count; k++) {
    const ring = Math.round(at.fromBufferAttribute(places, k).length()) - 1;
    at.setLength(INNERMOST * ((1 + 1 / INNERMOST) ** (ring / RINGS) - 1));
    places.setXYZ(k, at.x, 0, at.z);
  }
  return disc;
}

export class Sea extends THREE.Mesh<THREE.BufferGeometry, THREE.MeshPhongMaterial> {
  readonly #seconds = { value: 0 };
  readonly #waves = {
    value: Array.from({ length: MOST_WAVES }, () => new THREE.Vector4(0, 0, 0, 0)),
  };

  constructor() {
    const water = { color: 0x1679a8, specular: 0x555555, shininess: 120 };
    super(
      sheet(),
      new THREE.MeshPhongMaterial({
        ...water,
        transparent: true,
        opacity: 0.8,
        side: THREE.DoubleSide,
      }),
    );
    this.receiveShadow = true;
    this.material.forceSinglePass = true;
    this.material.onBeforeCompile = (shader) => {
      Object.assign(shader.uniforms, { seconds: this.#seconds, waves: this.#waves });
      shader.vertexShader = `${WAVES}${shader.vertexShader}`.replace(
        "#include <begin_vertex>",
        `vec3 transformed = position;
        vec2 at = (modelMatrix * vec4(position, 1.0)).xz;
        transformed.y += swell(at, distance(at, modelMatrix[3].xz)).z;`,
      );
      shader.fragmentShader = `uniform float seconds;\n${WAVES}${shader.fragmentShader}`.replace(
        "#include <normal_fragment_maps>",
        `vec2 at = (cameraPosition - vViewPosition * mat3(viewMatrix)).xz;
        vec2 slope = sin(at * 1.3 + 1.7 * sin(at.yx * 0.43) + seconds) + sin(at.yx * 2.9 - at * 1.1 - seconds * 1.6);
        slope *= 0.07 / (1.0 + 0.02 * length(vViewPosition));
        slope -= 2.0 * swell(at, 0.3 * length(vViewPosition)).xy;
        normal = normalize(mat3(viewMatrix) * vec3(slope.x, 1.0, slope.y));`,
      );
    };
  }

  draw(scene: Scene, { lens, focus, origin }: Camera, now: number): void {
    const level = scene.seaLevel;
    this.visible = level !== undefined;
    if (level === undefined) return;
    this.position.copy(focus).setY(level).sub(origin);
    this.scale.set(lens.far * 0.9, 1, lens.far * 0.9);
    this.#seconds.value = (now / 1000) % (1000 * Math.PI);
    scene.waves().forEach(({ height, length, way, period, origin: from }, k) => {
      const [x, z] = [way[0] / length, way[2] / length];
      const turns = x * (origin.x - from[0]) + z * (origin.z - from[2]) - scene.tick / period;
      this.#waves.value[k]
        ?.set(x, z, turns % 1, 0)
        .multiplyScalar(2 * Math.PI)
        .setW(height / 2);
    });
  }

  close(): void {
    this.geometry.dispose();
    this.material.dispose();
  }
}
