/** A camera that circles a focus. Dragging turns it, the wheel zooms, and the right button pans. */

import type { Scene, Vec3 } from "ninepin";
import * as THREE from "three";

/** The graphics card has 32-bit floats, so all is drawn from an origin that keeps this near to the focus. */
const ORIGIN_STEP = 512;
/** The engine's limit on a place. */
const WORLD_REACH = 1e7;
/** A pointer that moves fewer pixels than this has clicked. */
const CLICK = 5;

export class Camera {
  readonly lens = new THREE.PerspectiveCamera(55);
  readonly focus = new THREE.Vector3();
  readonly origin = new THREE.Vector3();
  /** The heading that it looks along. */
  yaw = 0;
  distance = 6;
  readonly #canvas: HTMLElement;
  /** From +y to the up of the one that it follows. Its yaw and its pitch are in that frame. */
  readonly #lean = new THREE.Quaternion();
  #pitch = 0.3;
  /** How far it can stand back before something is in the way. */
  #room = Infinity;
  #pointer: THREE.Vector2 | undefined;
  #dragged = 0;
  #heading: number | undefined;
  #seconds = 0;
  #placedAt = 0;

  constructor(canvas: HTMLElement) {
    this.#canvas = canvas;
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    canvas.addEventListener("pointerleave", () => (this.#pointer = undefined));
    canvas.addEventListener("pointermove", (event) => this.#move(event));
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.#dragged = 0;
      this.#point(event);
    });
    const zoom = (event: WheelEvent): void => {
      this.distance = THREE.MathUtils.clamp(
        this.distance * 1.15 ** Math.sign(event.deltaY),
        0.2,
        5000,
      );
    };
    canvas.addEventListener("wheel", zoom, { passive: true });
  }

  onClick(act: () => void, signal: AbortSignal): void {
    this.#canvas.addEventListener("click", () => this.#dragged < CLICK && act(), { signal });
  }

  /** Takes the up of a being that stands so, and gives that being's heading. */
  leanWith(rotation: THREE.Quaternion): number {
    const up = new THREE.Vector3(0, 1, 0).applyQuaternion(rotation);
    if (up.y > 1 - 1e-12) this.#lean.identity();
    else
      this.#lean
        .premultiply(new THREE.Quaternion().setFromUnitVectors(this.lens.up, up))
        .normalize();
    this.lens.up.set(0, 1, 0).applyQuaternion(this.#lean);
    const ahead = new THREE.Vector3(0, 0, 1)
      .applyQuaternion(rotation)
      .applyQuaternion(this.#lean.clone().invert());
    return Math.atan2(ahead.x, ahead.z);
  }

  /** One who strafes has others all round, and so is seen from higher up. */
  standBehind(head: THREE.Vector3, heading: number, strafes: boolean): void {
    this.focus.copy(head);
    [this.yaw, this.#pitch, this.distance, this.#heading] = [
      heading,
      strafes ? 0.6 : 0.2,
      8,
      undefined,
    ];
  }

  /** Given a heading, it turns as that does. It keeps clear of the scene's walls and land. */
  follow(head: THREE.Vector3, heading: number | undefined, scene: Scene): void {
    const isFar = this.focus.distanceTo(head) > 10;
    this.focus.lerp(head, isFar ? 1 : 1 - Math.exp(-14 * this.#seconds));
    if (heading !== undefined) this.yaw += heading - (this.#heading ?? heading);
    this.yaw %= 2 * Math.PI;
    this.#heading = heading;
    const options = { reach: this.distance + 0.3, static: true };
    const hit = scene.castRay(this.focus.toArray(), this.#backward().toArray(), options);
    this.#room = hit && hit.distance > 0 ? Math.max(hit.distance - 0.3, 0.3) : Infinity;
  }

  /** Looks down on a ball of space. */
  frame(centre: THREE.Vector3, radius: number, yaw = 0.6): void {
    this.focus.copy(centre);
    this.leanWith(new THREE.Quaternion());
    [this.yaw, this.#pitch, this.#room] = [yaw, 0.42, Infinity];
    this.distance = Math.min(radius * 2.3 + 2, 5000);
  }

  /** Moves the origin if it must. Call it before anything is placed for a frame. */
  settle(): void {
    if (this.focus.distanceTo(this.origin) > 2 * ORIGIN_STEP) {
      this.origin.copy(this.focus).divideScalar(ORIGIN_STEP).round().multiplyScalar(ORIGIN_STEP);
    }
  }

  place(now: number, aspect: number): void {
    this.#seconds = (now - this.#placedAt) / 1000;
    this.#placedAt = now;
    const [focus, back] = [
      this.focus.clone().sub(this.origin),
      Math.min(this.distance, this.#room),
    ];
    this.lens.position.copy(focus).addScaledVector(this.#backward(), back);
    this.lens.lookAt(focus);
    Object.assign(this.lens, {
      aspect,
      near: Math.min(back / 25, 10),
      far: 400 + this.distance * 8,
    });
    this.lens.updateProjectionMatrix();
    this.lens.updateMatrixWorld();
  }

  /** Under the pointer, from the origin. */
  raycaster(): THREE.Raycaster | undefined {
    if (!this.#pointer) return undefined;
    const caster = new THREE.Raycaster();
    caster.setFromCamera(this.#pointer, this.lens);
    return caster;
  }

  /** The same in the world, with a place far along it. */
  pointerRay(): { from: Vec3; direction: Vec3; far: Vec3 } | undefined {
    const ray = this.raycaster()?.ray;
    if (!ray) return undefined;
    ray.origin.add(this.origin);
    const far = ray.at(200, new THREE.Vector3()).clampScalar(-WORLD_REACH, WORLD_REACH);
    return { from: ray.origin.toArray(), direction: ray.direction.toArray(), far: far.toArray() };
  }

  #backward(): THREE.Vector3 {
    const level = Math.cos(this.#pitch);
    return new THREE.Vector3(
      -Math.sin(this.yaw) * level,
      Math.sin(this.#pitch),
      -Math.cos(this.yaw) * level,
    ).applyQuaternion(this.#lean);
  }

  #point({ clientX, clientY }: PointerEvent): void {
    this.#pointer = new THREE.Vector2(
      (2 * clientX) / innerWidth - 1,
      1 - (2 * clientY) / innerHeight,
    );
  }

  #move(event: PointerEvent): void {
    const { buttons, movementX: x, movementY: y } = event;
    this.#point(event);
    if (buttons === 0) return;
    this.#dragged += Math.hypot(x, y);
    if (buttons === 1) {
      this.yaw -= x * 0.005;
      this.#pitch = THREE.MathUtils.clamp(this.#pitch + y * 0.005, -0.6, 1.5);
    } else {
      const pan = new THREE.Vector3(-x, y, 0).applyQuaternion(this.lens.quaternion);
      this.focus.addScaledVector(pan, this.distance / innerHeight);
    }
  }
}
