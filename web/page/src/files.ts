/** Files from the user, or from the server that gave the page. */

import { fileKind } from "ninepin";
import { button, element } from "./dom.js";

const MAX_BYTES = 1 << 30;

export interface Opened {
  readonly name: string;
  readonly bytes: Uint8Array;
}

export async function read(file: File): Promise<Opened> {
  if (file.size > MAX_BYTES) throw new Error("it is past the limit on a file here, 1 GiB");
  const bytes = await file.arrayBuffer().catch(() => {
    throw new Error("it cannot be read, as a folder cannot");
  });
  return { name: file.name, bytes: new Uint8Array(bytes) };
}

/** Of several files, the one to open: a world that no other names, whatever else lay in its folder. */
export function chiefOf(all: readonly Opened[]): Opened {
  const twin = all.find((file, k) => all.findIndex((it) => it.name === file.name) < k);
  if (twin)
    throw new Error(`two files are named ${twin.name}, and a browser does not tell their folders`);
  const worlds = all.filter((file) => /\.toml$/iu.test(file.name));
  const isNamed = ({ name }: Opened): boolean =>
    worlds.some(
      (it) =>
        it.name !== name && new TextDecoder().decode(it.bytes.subarray(0, 1 << 26)).includes(name),
    );
  const chief =
    worlds.find((file) => !isNamed(file) && !/\.inputs\.toml$/iu.test(file.name)) ??
    all.find((file) => fileKind(file.bytes)) ??
    all.find((file) => !/\.(gltf|glb|bin|obj|mtl|png)$/iu.test(file.name));
  if (!chief) throw new Error("it is for a world to name, so open it along with that world");
  return chief;
}

/** A link may name only a file of the page's own server. */
export async function download(path: string, name: string): Promise<Opened> {
  const url = new URL(path, location.href);
  if (url.origin !== location.origin) throw new Error("it is not on this page's server");
  const response = await fetch(url).catch(() => {
    throw new Error("its server does not answer");
  });
  if (!response.ok) throw new Error(`its server answers ${response.status}`);
  return { name, bytes: new Uint8Array(await response.arrayBuffer()) };
}

/** Takes files that are dropped anywhere, and gives a button that asks for some. */
export function acceptFiles(take: (files: File[]) => void): HTMLElement {
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    take([...(event.dataTransfer?.files ?? [])]);
  });
  const input = element("input", { type: "file", multiple: true, hidden: true });
  input.addEventListener("change", () => {
    take([...(input.files ?? [])]);
    input.value = "";
  });
  return element(
    "span",
    {},
    button("Open a file", () => input.click()),
    input,
  );
}
