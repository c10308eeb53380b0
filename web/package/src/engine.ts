/** Loading the module. */

import load, { describeGame, fileKind as kindOf } from "../bindings/engine.js";

export interface ShippedWorld {
  readonly name: string;
  readonly about: string;
  /** The file. */
  readonly text: string;
}

/** A key for one of the game's own controls. */
export interface KeyBinding {
  readonly key: string;
  readonly label: string;
  /** What it sets, as in a row of an inputs file. */
  readonly row: string;
  /** Whether it acts for as long as it is down, and not just once. */
  readonly held: boolean;
}

/** The game that the package was built for. */
export interface Game {
  readonly id: string;
  readonly revision: number;
  readonly engineRevision: number;
  readonly worlds: readonly ShippedWorld[];
  readonly keys: readonly KeyBinding[];
}

export type Module = BufferSource | WebAssembly.Module | Response | URL | string;

let loading: Promise<Game> | undefined;
let isLoaded = false;

/** Loads the engine, once. By default the module is the one beside the package's code. */
export function init(module?: Module): Promise<Game> {
  loading ??= loadFrom(module ?? new URL("../bindings/engine_bg.wasm", import.meta.url));
  return loading;
}

async function loadFrom(module: Module): Promise<Game> {
  try {
    await load({ module_or_path: await fetchable(module) });
  } catch (error) {
    loading = undefined;
    throw error;
  }
  isLoaded = true;
  return parse<Game>(describeGame());
}

/** Node cannot fetch a file. This way to its module is one that no bundler follows. */
export async function fetchable(module: Module): Promise<Module> {
  const isOnDisk = module instanceof URL && module.protocol === "file:";
  return isOnDisk ? process.getBuiltinModule("node:fs/promises").readFile(module) : module;
}

export function checkLoaded(): void {
  if (!isLoaded) throw new Error("the engine is not loaded: await init() first");
}

/** Which of Ninepin's own files some bytes are, if they are one. A world file is none. */
export function fileKind(bytes: Uint8Array): "replay" | "snapshot" | "bundle" | undefined {
  checkLoaded();
  const kind = kindOf(bytes.subarray(0, 16));
  return kind === "replay" || kind === "snapshot" || kind === "bundle" ? kind : undefined;
}

/** The engine's own JSON, which has the type that the caller names. */
// oxlint-disable-next-line typescript/no-unnecessary-type-parameters
export function parse<T>(json: string): T {
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion
  return JSON.parse(json) as T;
}

export function bytesOf(file: string | Uint8Array): Uint8Array {
  if (typeof file === "string") return new TextEncoder().encode(file);
  if (ArrayBuffer.isView(file)) return file;
  throw new TypeError("a file must be a string or a Uint8Array");
}

export function floats(numbers: readonly number[]): Float64Array {
  return Float64Array.from(numbers);
}

/** The bindings take any value for a string, and then read out of bounds. */
export function text(what: string, value: unknown): string {
  if (typeof value === "string") return value;
  throw new TypeError(
    `${what} must be a string, and not ${typeof value === "number" ? "a number" : JSON.stringify(value)}`,
  );
}

export function nameOf(part: unknown): string {
  return text("a part's name", part);
}
