/** The last few events, in words. */

import type { GameEvent } from "ninepin";
import { element, spaced } from "./dom.js";

export const EVENTS_SHOWN = 5;

export function kindOf({ event }: GameEvent): string {
  return spaced(typeof event === "string" ? event : JSON.stringify(event ?? "event"));
}

export function wordsFor(told: GameEvent): string {
  const details = Object.entries(told).flatMap(([key, value]) => {
    if (key === "event" || key === "tick" || (key === "player" && ("part" in told || "by" in told)))
      return [];
    if (typeof value === "number") return [`${spaced(key)} ${Number(value.toFixed(2))}`];
    if (typeof value !== "string") return [];
    return [key === "part" || key === told.event ? value : `${spaced(key)} ${value}`];
  });
  return [kindOf(told), details.join(", ")].filter(Boolean).join(": ");
}

export class EventList {
  readonly #list = element("ul");
  readonly node = element("section", { hidden: true }, element("h2", {}, "Events"), this.#list);
  #added: readonly GameEvent[] = [];
  #shown: readonly GameEvent[] = [];

  add(event: GameEvent): void {
    this.#added = [...this.#added, event].slice(-EVENTS_SHOWN);
  }

  show(events = this.#added): void {
    if (events.length === this.#shown.length && events.at(-1) === this.#shown.at(-1)) return;
    this.#shown = events;
    this.node.hidden = events.length === 0;
    const item = (event: GameEvent): HTMLElement =>
      element("li", {}, element("span", { className: "dim" }, `${event.tick} `), wordsFor(event));
    this.#list.replaceChildren(...events.map(item));
  }
}
