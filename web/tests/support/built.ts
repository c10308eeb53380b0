/** What `page` and Cargo have built. */

import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type * as Ninepin from "ninepin";

export const ROOT = resolve(import.meta.dirname, "../../..");
export const TARGET = resolve(ROOT, process.env["CARGO_TARGET_DIR"] ?? "target");

export function built(kind: "pages" | "packages", game = "ninepin"): string {
  return join(TARGET, "web", kind, game);
}

/** The package as a user gets it, loaded. */
export async function loadPackage(game = "ninepin"): Promise<typeof Ninepin> {
  const entry = pathToFileURL(join(built("packages", game), "dist/index.js"));
  const ninepin: typeof Ninepin = await import(entry.href);
  await ninepin.init();
  return ninepin;
}
