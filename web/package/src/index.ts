/** Ninepin: a deterministic 3D physics engine, with rollback networking and replays. Call `init` first. */

export { Desync, type Difference } from "./desync.js";
export { fileKind, type Game, init, type KeyBinding, type ShippedWorld } from "./engine.js";
export { ImportedFiles, importFiles } from "./importer.js";
export type { CarControls, Input } from "./input.js";
export { Replay, type ReplayInfo } from "./replay.js";
export { Scene } from "./scene.js";
export {
  type JoinOptions,
  type LocalOptions,
  Session,
  type SessionEvent,
  type Stats,
} from "./session.js";
export * from "./types.js";
export { Snapshot, World } from "./world.js";
