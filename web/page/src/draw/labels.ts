/** Names that float over places. */

import type * as THREE from "three";
import { element } from "../dom.js";

const MOST = 64;

export type Label = readonly [text: string, at: THREE.Vector3];

export class Labels {
  readonly node = element("div");
  readonly #spans: HTMLElement[] = [];

  show(labels: readonly Label[], lens: THREE.Camera): void {
    const projected = labels.map(([text, at]) => ({ text, at: at.clone().project(lens) }));
    const seen = projected
      .filter(({ at }) => at.toArray().every((it) => Math.abs(it) < 1))
      .slice(0, MOST);
    for (const span of this.#spans.splice(seen.length)) span.remove();
    seen.forEach(({ text, at }, k) => {
      const span = (this.#spans[k] ??= this.node.appendChild(element("span")));
      const [x, y] = [((at.x + 1) / 2) * innerWidth, ((1 - at.y) / 2) * innerHeight];
      if (span.textContent !== text) span.textContent = text;
      span.style.transform = `translate(${x}px, ${y}px) translate(-50%, -100%)`;
    });
  }
}
