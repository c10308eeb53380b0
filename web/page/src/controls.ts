/** From the keyboard to a player's input. */

import type { Action, Being, Input, KeyBinding, Vec3 } from "ninepin";
import { isTyping, spaced } from "./dom.js";

/** A key by what it types, in capitals, and by where it is. Walking goes by place, so that it suits any layout. */
interface Key {
  readonly name: string;
  readonly code: string;
}

type Help = readonly [key: string, label: string, isOffered: boolean];

export class Controls {
  readonly #bindings: readonly KeyBinding[];
  readonly #listening = new AbortController();
  readonly #down = new Map<string, Key>();
  /** Since the last reading. A tap between two frames still counts. */
  #pressed: Key[] = [];

  constructor(bindings: readonly KeyBinding[]) {
    this.#bindings = bindings;
    addEventListener("keydown", (event) => this.#press(event), this.#listening);
    addEventListener("keyup", (event) => this.#down.delete(event.code), this.#listening);
    addEventListener("blur", () => this.#down.clear(), this.#listening);
  }

  /** With a `heading`, the side keys strafe and do not turn. A key of the world's or the game's is no longer the page's. */
  read(
    actions: readonly Action[],
    heading: number | undefined,
    aim: Vec3 | undefined,
    drives: boolean,
  ): Input {
    const pressed = this.#pressed.splice(0);
    const down = [...this.#down.values(), ...pressed];
    const taken = [...actions.map((it, k) => keyOf(it, k)), ...this.#bindings.map((it) => it.key)];
    const has = (keys: Key[], ...codes: string[]): boolean =>
      keys.some((key) => codes.includes(key.code) && !taken.some((it) => isKey(key, it)));
    const axis = (plus: string[], minus: string[]): number =>
      Number(has(down, ...plus)) - Number(has(down, ...minus));
    const side = axis(["KeyA", "ArrowLeft"], ["KeyD", "ArrowRight"]);
    const asked = actions.filter((it, k) => pressed.some((key) => isKey(key, keyOf(it, k))));
    const ahead = axis(["KeyW", "ArrowUp"], ["KeyS", "ArrowDown"]);
    const inCar = {
      pedal: ahead,
      steer: side,
      brake: Number(has(down, "Space")),
      handbrake: has(down, "ShiftLeft", "ShiftRight"),
      shift: Number(has(pressed, "KeyE")) - Number(has(pressed, "KeyQ")),
    };
    const onFoot = {
      walk: ahead,
      ...(heading === undefined ? { turn: side } : { strafe: side, heading }),
      propel: [0, axis(["KeyE"], ["KeyQ"]), 0] as const,
      run: has(down, "ShiftLeft", "ShiftRight"),
      crouch: has(down, "KeyZ"),
      jump: has(pressed, "Space"),
      holdJump: has(down, "Space"),
    };
    return {
      ...(drives ? inCar : onFoot),
      sit: has(pressed, "KeyC"),
      action: (asked.find((it) => it.offered) ?? asked[0])?.name,
      aim,
      keys: this.#bindings.filter((it) =>
        (it.held ? down : pressed).some((key) => isKey(key, it.key)),
      ),
    };
  }

  help(actions: readonly Action[], { strafes, flies, mode }: Being, drives: boolean): Help[] {
    const inCar: Help[] = [
      ["WASD", "pedal, steer", true],
      ["Space", "brake", true],
      ["Shift", "handbrake", true],
      ["Q E", "shift", true],
      ["C", "get out", true],
    ];
    const onFoot: Help[] = [
      ["WASD", strafes ? "move" : "walk, turn", true],
      ["Shift", "run", true],
      ["Space", "jump", true],
      ["Z", "crouch", true],
      ["C", "sit", true],
    ];
    if (flies || mode === "swimming") onFoot.push(["Q E", "down, up", true]);
    return [
      ...actions.map((it, k): Help => [keyOf(it, k), spaced(it.name), it.offered]),
      ...this.#bindings.map((it): Help => [it.key, it.label, true]),
      ...(drives ? inCar : onFoot),
      ["Mouse", strafes ? "aim, drag to turn" : "aim, drag to look", true],
    ];
  }

  close(): void {
    this.#listening.abort();
  }

  #press(event: KeyboardEvent): void {
    if (isTyping(event)) return;
    if (event.code === "Space" || event.code.startsWith("Arrow")) event.preventDefault();
    if (event.repeat) return;
    const key = { name: event.key.toUpperCase(), code: event.code };
    this.#down.set(key.code, key);
    this.#pressed.push(key);
  }
}

/** An action that suggests no key has its number. */
function keyOf(action: Action, index: number): string {
  return action.key ?? String(index + 1);
}

/** A letter that the layout cannot type goes by its place on an English one. */
function isKey({ name, code }: Key, wanted: string): boolean {
  const byPlace = /^[A-Z]$/u.test(name) ? name : code.replace(/^(Key|Digit)/u, "").toUpperCase();
  return [name, byPlace].includes(wanted.toUpperCase());
}
