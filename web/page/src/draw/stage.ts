/** The canvas, the sky and the light. */

import * as THREE from "three";
import { element } from "../dom.js";
import { Camera } from "./camera.js";
import { HORIZON, sky, SUN } from "./sky.js";

const SHADOW_TEXELS = 2048;

export class Stage {
  readonly scene = new THREE.Scene();
  readonly camera: Camera;
  readonly labels = element("div", { className: "labels" });
  readonly overlays = { contacts: false, sleep: false, areas: false };
  readonly #canvas = element("canvas", { className: "stage", hidden: true });
  readonly #renderer: THREE.WebGLRenderer;
  readonly #sun = new THREE.DirectionalLight(0xfff1dc, 2.9);
  readonly #fog = new THREE.Fog(HORIZON);
  readonly #sky = sky();

  constructor() {
    const context = this.#canvas.getContext("webgl2", { antialias: true });
    if (!context) throw new Error("this browser has no WebGL 2, which drawing needs");
    this.#renderer = new THREE.WebGLRenderer({ canvas: this.#canvas, context });
    this.#renderer.shadowMap.enabled = true;
    this.camera = new Camera(this.#canvas);

    this.#sun.castShadow = true;
    this.#sun.shadow.mapSize.set(SHADOW_TEXELS, SHADOW_TEXELS);
    this.#sun.shadow.radius = 2;
    this.scene.fog = this.#fog;
    const ambient = new THREE.HemisphereLight(0xd6e8ff, 0x9a917f, 1.5);
    this.scene.add(this.#sky, ambient, this.#sun, this.#sun.target);
    document.body.prepend(this.#canvas, this.labels);
  }

  show(isShown: boolean): void {
    this.#canvas.hidden = !isShown;
  }

  render(now: number): void {
    const [ratio, canvas] = [Math.min(devicePixelRatio, 2), this.#canvas];
    const [width, height] = [Math.round(innerWidth * ratio), Math.round(innerHeight * ratio)];
    if (canvas.width !== width || canvas.height !== height) {
      this.#renderer.setSize(width, height, false);
    }
    const { lens, distance } = this.camera;
    this.camera.place(now, width / height);
    this.#sky.position.copy(lens.position);
    this.#fog.near = 40 + distance * 2;
    this.#fog.far = 320 + distance * 6;
    this.#light(2 ** Math.ceil(Math.log2(Math.max(distance * 3.5, 8))));
    this.#renderer.render(this.scene, lens);
  }

  /** Shadows reach this far round the focus. The light moves by whole texels, so that their edges do not crawl. */
  #light(reach: number): void {
    const { shadow, target, position } = this.#sun;
    const texel = (2 * reach) / SHADOW_TEXELS;
    const toLight = new THREE.Quaternion().setFromRotationMatrix(
      new THREE.Matrix4().lookAt(SUN, new THREE.Vector3(), THREE.Object3D.DEFAULT_UP),
    );
    target.position.copy(this.camera.focus).sub(this.camera.origin);
    target.position.applyQuaternion(toLight.clone().invert());
    target.position.divideScalar(texel).round().multiplyScalar(texel).applyQuaternion(toLight);
    position.copy(target.position).addScaledVector(SUN, reach * 3);
    Object.assign(shadow.camera, { left: -reach, right: reach, top: reach, bottom: -reach });
    Object.assign(shadow.camera, { near: 0, far: reach * 6 });
    shadow.camera.updateProjectionMatrix();
    shadow.normalBias = texel * 1.5;
    shadow.bias = -0.0002;
  }
}
