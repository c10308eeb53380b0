/** A being with no look of its own, as a jointed doll. Lengths are shares of its height, as a ragdoll's are. */

import type { Being } from "ninepin";
import * as THREE from "three";

const PELVIS = 0.525;
/** From the hip to the sole. */
const LEG = 0.5;
/** From the pelvis to the middle of the head. */
const TRUNK_LENGTH = 0.41;
const BALL = new THREE.SphereGeometry(1, 20, 14);
const SKIN = new THREE.MeshPhongMaterial({ color: 0xf0dcc4 });
const DARK = new THREE.MeshPhongMaterial({ color: 0x2b3440 });
const [TRUNK, UPPER_ARM, FOREARM, THIGH, SHIN] = [
  new THREE.CapsuleGeometry(0.075, 0.22, 6, 16).scale(1.4, 1, 0.9).translate(0, 0.15, 0),
  bone(0.03, 0.17),
  bone(0.025, 0.17),
  bone(0.046, 0.24),
  bone(0.035, 0.22),
];

function bone(radius: number, length: number): THREE.BufferGeometry {
  return new THREE.CapsuleGeometry(radius, length, 4, 12).translate(0, -length / 2, 0);
}

type Triple = readonly [number, number, number];

function attach(
  to: THREE.Object3D,
  shape: THREE.BufferGeometry,
  paint: THREE.Material,
  at: Triple,
): THREE.Mesh {
  const mesh = new THREE.Mesh(shape, paint);
  mesh.position.set(...at);
  mesh.castShadow = mesh.receiveShadow = true;
  to.add(mesh);
  return mesh;
}

export class Person extends THREE.Group {
  readonly shirt = new THREE.MeshPhongMaterial();
  readonly #trunk = attach(this, TRUNK, this.shirt, [0, PELVIS, 0]);
  readonly #sides = [1, -1].map((side) => {
    const arm = attach(this.#trunk, UPPER_ARM, this.shirt, [side * 0.128, 0.27, 0]);
    const thigh = attach(this.#trunk, THIGH, DARK, [side * 0.052, -0.025, 0]);
    const shin = attach(thigh, SHIN, DARK, [0, -0.24, 0]);
    attach(shin, BALL, SKIN, [0, -0.24, 0.025]).scale.set(0.036, 0.022, 0.07);
    arm.rotation.z = side * 0.1;
    return { side, arm, forearm: attach(arm, FOREARM, SKIN, [0, -0.17, 0]), thigh, shin };
  });
  #stride = 0;
  #time = 0;

  constructor(isGhost: boolean) {
    super();
    const head = attach(this.#trunk, BALL, SKIN, [0, TRUNK_LENGTH, 0]);
    head.scale.setScalar(0.068);
    attach(head, BALL, DARK, [0, 0.12, 0.55]).scale.set(0.72, 0.3, 0.55);
    this.shirt.wireframe = isGhost;
    this.traverse((part) => {
      if (isGhost && part instanceof THREE.Mesh)
        Object.assign(part, { material: this.shirt, castShadow: false });
    });
  }

  /** Its stride goes by the scene's time, in seconds, so it stops when that does. */
  pose({ height, mode, speed, pace, pelvis, ducked, carrying }: Being, time: number): void {
    const seconds = THREE.MathUtils.clamp(time - this.#time, -0.25, 0.25);
    const isWalking = ["standing", "going_to_seat", "swimming"].includes(mode);
    const isProne = mode === "swimming" || mode === "flying";
    const swing = isWalking ? Math.min(pace / 2.2, 1) * 0.65 : 0;
    this.#time = time;
    this.#stride += (speed < 0 ? -1 : 1) * Math.min(pace * 4.5, 11) * seconds;
    this.scale.setScalar(height);
    this.#trunk.position.set(...pelvis).divideScalar(height || 1);

    // In a crouch the pelvis goes down and back, so the head stays over the feet, where a ray would meet it.
    const stoop = THREE.MathUtils.clamp(ducked / (height || 1), 0, 0.5);
    const back = TRUNK_LENGTH * Math.sin(stoop);
    const lower = stoop * (1 - PELVIS) - TRUNK_LENGTH * (1 - Math.cos(stoop));
    this.#trunk.position.add(new THREE.Vector3(0, -lower, -back));
    const reach = Math.atan2(back, Math.max(this.#trunk.position.y, 0.1));
    const climb =
      mode === "climbing" ? Math.sin((this.position.y / (height || 1)) * 12) : undefined;
    this.#trunk.rotation.x = isProne ? Math.min(pace, 1.1) : stoop;

    // A lowered pelvis bends the knees: evenly for a crouch, and to a right angle for a seat.
    const drop = THREE.MathUtils.clamp(
      (PELVIS - Math.hypot(Math.max(this.#trunk.position.y, 0), back)) / LEG,
      0,
      0.9,
    );
    const isSitting = ["sitting_down", "seated", "standing_up"].includes(mode);
    const hip = isSitting ? Math.acos(Math.max(1 - 2 * drop, 0)) : Math.acos(1 - drop);
    const tuck = mode === "in_air" ? 0.5 : 0;
    for (const { side, arm, forearm, thigh, shin } of this.#sides) {
      const [ahead, lifted] = [side * Math.sin(this.#stride), side * Math.cos(this.#stride)];
      thigh.rotation.set(-hip - stoop - reach - ahead * swing - tuck * (1 + side * 0.5), 0, 0);
      shin.rotation.x = hip * (isSitting ? 1 : 2) + Math.max(lifted, 0) * swing * 1.6 + tuck * 2;
      arm.rotation.x = carrying ? -1.2 : ahead * swing - tuck;
      forearm.rotation.x = carrying ? -0.3 : -0.2 - swing - (isSitting ? hip * 0.6 : 0);
      if (climb === undefined) continue;
      arm.rotation.x = -2.2 - side * climb * 0.4;
      thigh.rotation.x = -0.7 + side * climb * 0.5;
      shin.rotation.x = 1 - side * climb * 0.6;
    }
  }

  /** Once it is posed, has it lean with a car that lies so, with its arms out in front. It sits astride a narrow one. */
  rideIn(chassis: THREE.Quaternion, width: number): void {
    const pelvis = (): THREE.Vector3 =>
      this.#trunk.position.clone().multiply(this.scale).applyQuaternion(this.quaternion);
    this.position.add(pelvis());
    this.quaternion.copy(chassis);
    this.rotateY(Math.PI / 2).position.sub(pelvis());
    const isAstride = width < this.scale.y / 3;
    for (const { side, arm, forearm, thigh, shin } of this.#sides) {
      if (isAstride) forearm.rotation.x = -0.2;
      [arm.rotation.x, shin.rotation.x] = isAstride ? [-1, 1.5] : [-0.6, 0.4];
      thigh.rotation.set(isAstride ? -1.1 : -1.6, 0, isAstride ? side * 0.6 : 0);
    }
  }
}
