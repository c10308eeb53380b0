/** Both states of a desync, one over the other. */

import type { Desync, Difference } from "ninepin";
import { button, element, Figures } from "../dom.js";
import { Picture } from "../draw/picture.js";
import type { Stage } from "../draw/stage.js";
import type { Screen } from "./screen.js";

const MOST_PARTS_LISTED = 100;

export function desyncScreen(stage: Stage, title: string, desync: Desync): Screen {
  const { peer, parts, differences, count } = desync;
  const [host, client] = [new Picture(stage, desync.host), new Picture(stage, desync.client, true)];
  host.marked = client.marked = new Set(parts);
  let isFramed = false;

  const lookAt = (name: string): boolean => host.frame(name) || client.frame(name);
  const figures = new Figures("Desync");
  figures.show([
    ["tick", desync.tick],
    ["made by", desync.madeBy],
    ["host", desync.hashes[0]],
    [peer, desync.hashes[1]],
    ["values that differ", count, "bad"],
  ]);
  const key = element(
    "p",
    { className: "dim" },
    "The host's state is solid, and the client's is in wire. What differs is ",
    element("span", { className: "host" }, "red"),
    " on the host, and ",
    element("span", { className: "client" }, "blue"),
    " on the client.",
  );
  const listed = parts.slice(0, MOST_PARTS_LISTED).map((name) => button(name, () => lookAt(name)));
  const panel = element(
    "aside",
    { className: "card wide" },
    figures.node,
    key,
    element("h2", {}, `Parts that differ: ${parts.length}`),
    element("div", { className: "row" }, ...listed),
    element("ul", { className: "differences" }, ...differences.map((it) => itemOf(it, peer))),
  );
  return {
    title,
    nodes: [panel],
    frame(now) {
      host.update(now);
      client.update(now);
      isFramed ||= parts.some(lookAt) || host.frameAll();
      stage.render(now);
    },
    close() {
      for (const picture of [host, client]) picture.close();
      for (const side of [desync.host, desync.client]) side.free();
    },
  };
}

function itemOf({ path, a, b, ulps }: Difference, peer: string): HTMLElement {
  const gap = ulps === undefined ? "" : `, ${ulps} in the last place`;
  return element(
    "li",
    {},
    element("code", {}, path),
    element("code", { className: "host" }, `host: ${a}`),
    element("code", { className: "client" }, `${peer}: ${b}${gap}`),
  );
}
