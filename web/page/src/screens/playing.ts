/** What the sandbox and a match share: the controls, the following camera, the scores and the news. */

import type { Car, Game, Session, SessionEvent } from "ninepin";
import { Controls } from "../controls.js";
import { element, Figures, spaced } from "../dom.js";
import { Picture } from "../draw/picture.js";
import type { Stage } from "../draw/stage.js";
import { EventList } from "../events.js";

export class Playing {
  readonly sections: readonly HTMLElement[];
  readonly help = element("footer", { className: "card row", hidden: true });
  readonly #stage: Stage;
  readonly #controls: Controls;
  readonly #scores = new Figures("Scores");
  readonly #dials = new Figures("Car");
  readonly #events = new EventList();
  readonly #picture: Picture;
  #isAimed = false;
  #helpText = "";

  constructor(
    stage: Stage,
    game: Game,
    readonly session: Session,
  ) {
    this.#stage = stage;
    this.#controls = new Controls(game.keys);
    this.#picture = new Picture(stage, session);
    this.sections = [this.#dials.node, this.#scores.node, this.#events.node];
  }

  /** `clock` is the match's own time. */
  frame(now: number, clock: number): SessionEvent[] {
    const { session } = this;
    const { camera } = this.#stage;
    const name = `player${session.seat}`;
    const me = session.beings().find((being) => being.seat === session.seat);
    const car = me && session.cars().find((it) => it.driver === me.id);
    const actions = session.actions(name);
    if (me) {
      const ray = camera.pointerRay();
      const hit = ray && session.castRay(ray.from, ray.direction, { except: name, reach: 500 });
      const heading = me.strafes && this.#isAimed ? camera.yaw : undefined;
      const aim = hit?.at ?? ray?.far;
      session.give(this.#controls.read(actions, heading, aim, car !== undefined));
      this.#picture.aimLines = actions.flatMap((it) => session.aimLine(name, it.name, aim) ?? []);
    }

    const news = session.update(clock);
    for (const told of news) {
      if (told.kind === "welcomed") this.#isAimed = false;
      if (told.kind === "game" && told.status === "confirmed") this.#events.add(told.event);
    }
    this.#picture.update(now, me?.id);
    const head = me && this.#picture.headOf(me);
    if (head) {
      if (!this.#isAimed) camera.standBehind(head.at, head.heading, me.strafes);
      camera.follow(head.at, me.strafes && !car ? undefined : head.heading, session);
      this.#isAimed = true;
    } else if (!this.#isAimed && session.seat === undefined) {
      this.#isAimed = this.#picture.frameAll();
    }
    this.#stage.render(now);

    this.#scores.show(session.scores().map(([label, score]) => [spaced(label), score]));
    this.#dials.show(car ? dialsOf(car) : []);
    this.#events.show();
    this.#showHelp(me ? this.#controls.help(actions, me, car !== undefined) : []);
    return news;
  }

  close(): void {
    this.#controls.close();
    this.#picture.close();
  }

  #showHelp(keys: readonly (readonly [key: string, label: string, isOffered: boolean])[]): void {
    const text = JSON.stringify(keys);
    if (text === this.#helpText) return;
    this.#helpText = text;
    this.help.hidden = keys.length === 0;
    this.help.replaceChildren(
      ...keys.map(([key, label, isOffered]) =>
        element("span", { className: isOffered ? "" : "off" }, element("kbd", {}, key), label),
      ),
    );
  }
}

function dialsOf({ speed, gear, reverse, rpm }: Car): [string, number | string][] {
  return [
    ["km/h", Math.round(Math.abs(speed) * 3.6)],
    ["gear", reverse ? "R" : gear || "–"],
    ["rpm", Math.round(rpm / 10) * 10],
  ];
}
