/** A world with no host. */

import { type Game, Session } from "ninepin";
import { button, choice, element, Figures } from "../dom.js";
import type { Stage } from "../draw/stage.js";
import { Playing } from "./playing.js";
import type { Screen } from "./screen.js";

/** A longer wait between frames is time away, and does not count. */
const LONGEST_FRAME_MS = 250;

export function sandboxScreen(
  stage: Stage,
  game: Game,
  title: string,
  world: string | Uint8Array,
): Screen {
  let [bots, clock, isPaused] = [0, 0, false];
  let last: number | undefined;
  let playing = new Playing(stage, game, Session.local(world));
  const [figures, own, help] = [new Figures("Sandbox"), element("div"), element("div")];

  const close = (): void => {
    playing.close();
    playing.session.free();
  };
  const mount = (): void => {
    own.replaceChildren(...playing.sections);
    help.replaceChildren(playing.help);
  };
  const restart = (): void => {
    close();
    playing = new Playing(stage, game, Session.local(world, { bots }));
    mount();
  };
  const pause = button("Pause", () => {
    isPaused = !isPaused;
    pause.textContent = isPaused ? "Go on" : "Pause";
  });
  const addBots = choice("Bots", ["0", "1", "2", "3", "4", "5", "6", "7"], "0", (count) => {
    bots = Number(count);
    restart();
  });
  const buttons = element("div", { className: "row" }, pause, button("Restart", restart), addBots);
  own.style.display = "contents";
  mount();

  return {
    title,
    nodes: [element("aside", { className: "card" }, figures.node, buttons, own), help],
    frame(now) {
      if (!isPaused) clock += Math.min(now - (last ?? now), LONGEST_FRAME_MS);
      last = now;
      playing.frame(now, clock);
      const { tick, confirmed } = playing.session;
      figures.show([
        ["tick", tick],
        ["hash", confirmed?.hash ?? ""],
      ]);
    },
    close,
  };
}
