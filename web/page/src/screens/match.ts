/** A match with a host. */

import { type Game, Session, type SessionEvent } from "ninepin";
import { element, Figures, type Row } from "../dom.js";
import type { Stage } from "../draw/stage.js";
import * as notice from "../notice.js";
import { Playing } from "./playing.js";
import type { Screen } from "./screen.js";

export async function joinScreen(
  stage: Stage,
  game: Game,
  invite: string,
  link: URLSearchParams,
): Promise<Screen> {
  notice.tell("Joining…");
  const session = await Session.join(invite, {
    name: link.get("name") ?? "",
    team: Number(link.get("team") ?? 0),
    spectate: link.has("spectate"),
    token: tokenOfTab(),
  });
  const [playing, figures] = [new Playing(stage, game, session), new Figures("Match")];
  let isOver = false;
  return {
    title: "match",
    nodes: [
      element("aside", { className: "card" }, figures.node, ...playing.sections),
      playing.help,
    ],
    frame(now) {
      playing.frame(now, now).forEach(tell);
      figures.show(rowsOf(session));
      if (session.isOver && !isOver) {
        isOver = true;
        if (session.error === undefined) notice.tell("The match is over.");
        else notice.fail(session.error);
      }
    },
    close() {
      playing.close();
      void session.leave().then(() => session.free());
    },
  };
}

function tell(event: SessionEvent): void {
  if (event.kind === "interrupted") notice.tell("The host is not answering. Trying again…");
  if (event.kind === "resumed" || event.kind === "welcomed") notice.clear();
  if (event.kind === "desync") {
    notice.fail(`out of sync from tick ${event.tick}, so the host is sending its own state`);
  }
}

function rowsOf({ seat, stats, confirmed, isOver }: Session): Row[] {
  if (!confirmed) return [["status", isOver ? "not joined" : "waiting for the first tick"]];
  const agreement: Row =
    stats.desyncs > 0
      ? ["hashes", `differed ${stats.desyncs}×, agree to ${stats.agreedTick}`, "bad"]
      : ["hashes", `agree to ${stats.agreedTick}`, "good"];
  return [
    ["seat", seat === undefined ? "spectator" : `player${seat}`],
    ["round trip", `${stats.roundTripMs.toFixed(0)} ms`],
    ["predicted", `${stats.predictedTicks} ticks`],
    ["rollbacks", stats.rollbacks],
    ["reused", `${Math.round(stats.reused * 100)}%`],
    ["stalls", stats.stalls],
    ["tick", confirmed.tick],
    ["hash", confirmed.hash],
    agreement,
  ];
}

/** A copy of a tab has its storage too, and must not take its seat. */
let isJustReloaded = performance
  .getEntriesByType("navigation")
  .some((entry) => entry instanceof PerformanceNavigationTiming && entry.type === "reload");

/** After a reload it is the last one, which comes back to the seat. */
function tokenOfTab(): Uint8Array {
  const [token, mayKeep] = [crypto.getRandomValues(new Uint8Array(16)), isJustReloaded];
  isJustReloaded = false;
  try {
    const kept = sessionStorage.getItem("token")?.split(",");
    if (mayKeep && kept?.length === token.length) return Uint8Array.from(kept, Number);
    sessionStorage.setItem("token", token.join());
  } catch {
    // A browser that keeps nothing gets a new seat each time.
  }
  return token;
}
