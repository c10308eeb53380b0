/** Reading the models and pictures that a world names. That takes a second module, which is loaded when it is first needed. */

import load, { Folder } from "../bindings/importer.js";
import { bytesOf, fetchable, type Module } from "./engine.js";

/** For `World.load`. */
export class ImportedFiles {
  /** @internal */
  readonly assets: readonly (readonly [string, Uint8Array])[];

  /** @internal */
  constructor(assets: readonly (readonly [string, Uint8Array])[]) {
    this.assets = assets;
  }
}

let isLoaded = false;

/** Each file is by its path from the world's folder, or by its name alone. A fault is told by `World.load`. */
export async function importFiles(
  files: Readonly<Record<string, Uint8Array>>,
  module: Module = new URL("../bindings/importer_bg.wasm", import.meta.url),
): Promise<ImportedFiles> {
  if (!isLoaded) await load({ module_or_path: await fetchable(module) });
  isLoaded = true;
  const folder = new Folder();
  for (const [path, bytes] of Object.entries(files)) folder.add(path, bytesOf(bytes));
  const assets = Object.keys(files).map((path) => [path, folder.import(path)] as const);
  folder.free();
  return new ImportedFiles(assets);
}
