/** A replay: scrubbing, stepping, and the state of a part. */

import type { Part, Replay } from "ninepin";
import { button, choice, element, Figures, isTyping, type Row, spaced } from "../dom.js";
import { Picture } from "../draw/picture.js";
import type { Stage } from "../draw/stage.js";
import { EventList } from "../events.js";
import * as notice from "../notice.js";
import { Timeline } from "../timeline.js";
import type { Screen } from "./screen.js";

const SPEEDS = ["-1", "0.1", "0.25", "0.5", "1", "2", "4", "8"];
const LONGEST_FRAME_MS = 250;

export function replayScreen(stage: Stage, title: string, replay: Replay): Screen {
  const { firstTick, lastTick, damage, isComplete } = replay.info;
  let [moment, shown, speed, isPlaying] = [replay.tick, replay.tick, 1, true];
  let [isFramed, last] = [false, performance.now()];
  let chosen: string | undefined;

  const picture = new Picture(stage, replay);
  const [about, scores, state] = [
    new Figures("Replay"),
    new Figures("Scores"),
    new Figures("Part"),
  ];
  const events = new EventList();
  const setPlaying = (isOn: boolean): void => {
    if (isOn && moment === (speed > 0 ? lastTick : firstTick)) {
      moment = speed > 0 ? firstTick : lastTick;
    }
    [isPlaying, moment] = [isOn, Math.ceil(moment)];
    play.textContent = isOn ? "Pause" : "Play";
  };
  const goTo = (tick: number): void => {
    moment = Math.min(Math.max(tick, firstTick), lastTick);
    setPlaying(false);
  };
  const step = (by: number): void => goTo(Math.ceil(moment) + by);
  const play = button("Pause", () => setPlaying(!isPlaying));
  const timeline = new Timeline(replay, goTo, [
    play,
    button("Step back", () => step(-1)),
    button("Step", () => step(1)),
    choice("Speed", SPEEDS, "1", (it) => (speed = Number(it))),
  ]);

  const listening = new AbortController();
  const onKey = (event: KeyboardEvent): void => {
    const by = { ArrowLeft: -1, ArrowRight: 1, " ": 0 }[event.key];
    if (by === undefined || isTyping(event)) return;
    event.preventDefault();
    if (by === 0) setPlaying(!isPlaying);
    else step(event.shiftKey ? by * replay.tickRate : by);
  };
  addEventListener("keydown", onKey, listening);
  stage.camera.onClick(() => (chosen = picture.pick()?.name), listening.signal);
  if (damage[0] !== undefined) notice.fail(damage[0], title);
  else if (!isComplete) notice.tell(`${title} was cut short, and plays as far as it goes.`);

  const seek = (): void => {
    try {
      replay.seek(moment);
      shown = moment;
    } catch (error) {
      const whole = moment > shown ? replay.wholeAfter(Math.ceil(moment)) : undefined;
      const skipped = whole === undefined ? "" : `. It goes on from tick ${whole}`;
      notice.fail(`${error instanceof Error ? error.message : String(error)}${skipped}`, title);
      if (whole === undefined) goTo(shown);
      else moment = whole;
    }
  };
  return {
    title,
    nodes: [
      element("aside", { className: "card" }, about.node, state.node, scores.node, events.node),
      timeline.node,
    ],
    frame(now) {
      if (isPlaying) {
        const seconds = Math.min(Math.max(now - last, 0), LONGEST_FRAME_MS) / 1000;
        moment += seconds * replay.tickRate * speed;
        if (moment > lastTick || moment < firstTick) goTo(moment);
      }
      last = now;
      if (moment !== shown) seek();
      picture.marked = new Set(chosen === undefined ? [] : [chosen]);
      picture.update(now);
      isFramed ||= picture.frameAll();
      stage.render(now);

      timeline.show(replay.tick);
      events.show(timeline.eventsUpTo(replay.tick));
      about.show(rowsOf(replay));
      scores.show(replay.scores().map(([label, score]) => [spaced(label), score]));
      state.show(chosen === undefined ? [] : stateOf(chosen, replay.part(chosen)));
    },
    close() {
      listening.abort();
      picture.close();
      replay.free();
    },
  };
}

function rowsOf(replay: Replay): Row[] {
  const [hash, world] = [replay.hash(), replay.info.metadata["world"]];
  const source: Row[] =
    hash === undefined
      ? [
          ["recorded hash", replay.recordedHash()],
          ["from its track", replay.problem() ?? "", "bad"],
        ]
      : [
          ["hash", hash],
          ["simulated", "as recorded", "good"],
        ];
  return [["world", world ?? "not named"], ["tick", replay.tick], ...source];
}

function stateOf(name: string, part: Part | undefined): Row[] {
  if (!part) return [[name, "is not there on this tick"]];
  const rows: Row[] = [["name", name]];
  for (const key of ["at", "rotation", "velocity", "spin"] as const) {
    rows.push([key, part[key].map((it) => Number(it.toFixed(3))).join(", ")]);
  }
  rows.push(["asleep", part.asleep ? "yes" : "no"]);
  if (part.mass !== undefined) rows.push(["mass", `${Number(part.mass.toFixed(3))} kg`]);
  if (part.mode !== undefined) rows.push(["mode", spaced(part.mode)]);
  if (part.tags?.length) rows.push(["tags", part.tags.join(", ")]);
  return rows;
}
