/** A replay's ticks from end to end, with a mark for each event. */

import type { GameEvent, Replay } from "ninepin";
import { element } from "./dom.js";
import { EVENTS_SHOWN, kindOf, wordsFor } from "./events.js";

/** Events are read a little on each frame, so that a long replay opens at once. */
const TICKS_AT_A_TIME = 600;
const READING_MS = 8;
const MOST_EVENTS = 500_000;
const WIDTH = 1600;
const LANES = 4;
/** How near to a mark the pointer must be, in pixels. */
const NEAR = 6;

export class Timeline {
  readonly node: HTMLElement;
  readonly #replay: Replay;
  readonly #marks = element("canvas", { width: WIDTH, height: LANES, ariaLabel: "Events" });
  readonly #slider = element("input", { type: "range", ariaLabel: "Timeline" });
  readonly #number = element("input", { type: "number" });
  readonly #time = element("span", { className: "dim" });
  readonly #pointed = element("span");
  readonly #events: GameEvent[] = [];
  readonly #kinds = new Map<string, number>();
  #unread: number;
  #shown: number | undefined;

  constructor(replay: Replay, goTo: (tick: number) => void, buttons: readonly HTMLElement[]) {
    const { firstTick, lastTick } = replay.info;
    this.#replay = replay;
    this.#unread = firstTick;
    for (const input of [this.#slider, this.#number]) {
      Object.assign(input, { min: firstTick, max: lastTick });
      input.addEventListener("input", () => {
        if (Number.isFinite(input.valueAsNumber)) goTo(input.valueAsNumber);
      });
    }
    this.#marks.style.imageRendering = "pixelated";
    this.#marks.addEventListener("pointermove", (pointer) => {
      const event = this.#eventAt(pointer);
      this.#pointed.textContent = event ? `${event.tick} ${wordsFor(event)}` : "";
    });
    this.#marks.addEventListener("pointerleave", () => (this.#pointed.textContent = ""));
    this.#marks.addEventListener("click", (pointer) =>
      goTo(this.#eventAt(pointer)?.tick ?? this.#tickAt(pointer.offsetX)),
    );
    const tick = element("label", {}, "Tick ", this.#number);
    const row = element("div", { className: "row" }, ...buttons, tick, this.#time, this.#pointed);
    this.node = element("footer", { className: "card timeline" }, this.#marks, this.#slider, row);
  }

  show(tick: number): void {
    this.#read();
    if (tick === this.#shown) return;
    this.#shown = tick;
    this.#slider.valueAsNumber = tick;
    if (document.activeElement !== this.#number) this.#number.valueAsNumber = tick;
    const { tickRate, info } = this.#replay;
    this.#time.textContent = `${clock(tick, tickRate)} of ${clock(info.lastTick, tickRate)}`;
  }

  eventsUpTo(tick: number): GameEvent[] {
    const end = this.#countUpTo(tick);
    return this.#events.slice(Math.max(end - EVENTS_SHOWN, 0), end);
  }

  #read(): void {
    const { firstTick, lastTick } = this.#replay.info;
    const [until, pen] = [performance.now() + READING_MS, this.#marks.getContext("2d")];
    if (!pen) return;
    while (this.#unread <= lastTick && performance.now() < until) {
      for (const event of this.#replay.events(this.#unread, this.#unread + TICKS_AT_A_TIME - 1)) {
        const kind = this.#kinds.get(kindOf(event)) ?? this.#kinds.size;
        const x = ((event.tick - firstTick) / (lastTick - firstTick)) * (WIDTH - 3);
        this.#kinds.set(kindOf(event), kind);
        pen.fillStyle = `hsl(${45 + kind * 137} 85% 66%)`;
        pen.fillRect(Math.round(x), kind % LANES, 3, 1);
        if (this.#events.length < MOST_EVENTS) this.#events.push(event);
      }
      this.#unread += TICKS_AT_A_TIME;
    }
  }

  #countUpTo(tick: number): number {
    let [low, high] = [0, this.#events.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.#events[middle]?.tick ?? Infinity) <= tick) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  #tickAt(x: number): number {
    const { firstTick, lastTick } = this.#replay.info;
    return Math.round(firstTick + (x / this.#marks.clientWidth) * (lastTick - firstTick));
  }

  /** The nearest, and of those in the pointer's lane if there are any. */
  #eventAt({ offsetX, offsetY }: MouseEvent): GameEvent | undefined {
    const [from, tick, to] = [-NEAR, 0, NEAR].map((by) => this.#tickAt(offsetX + by));
    if (from === undefined || tick === undefined || to === undefined) return undefined;
    const lane = Math.floor((offsetY / this.#marks.clientHeight) * LANES);
    const cost = (event: GameEvent): number =>
      Math.abs(event.tick - tick) +
      ((this.#kinds.get(kindOf(event)) ?? 0) % LANES === lane ? 0 : to - from);
    const near = this.#events.slice(this.#countUpTo(from - 1), this.#countUpTo(to));
    return near.toSorted((a, b) => cost(a) - cost(b))[0];
  }
}

function clock(tick: number, tickRate: number): string {
  const tenths = Math.floor((tick * 10) / tickRate);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}
