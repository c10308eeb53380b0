/** What a scene tells. Units are metres, kilograms, seconds and radians, and up is +y. */

export type Vec3 = readonly [x: number, y: number, z: number];
export type Quat = readonly [x: number, y: number, z: number, w: number];

/** How many numbers each thing has in `Scene.poses`: its id, its place and its rotation. */
export const POSE_LENGTH = 8;

/** The kinds of line in `Scene.lines`, by their numbers. */
export const LINE_KINDS = ["contact", "joint", "sensor", "area", "gate", "seat"] as const;

/** An event, as a trace has it. */
export interface GameEvent {
  readonly tick: number;
  readonly event?: unknown;
  readonly [field: string]: unknown;
}

/** A part as it is now. */
export interface Part {
  readonly id: number;
  readonly name: string;
  readonly at: Vec3;
  readonly rotation: Quat;
  readonly velocity: Vec3;
  readonly spin: Vec3;
  readonly asleep: boolean;
  readonly tags?: readonly string[];
  /** For a dynamic body. */
  readonly mass?: number;
  /** For a being. */
  readonly mode?: string;
  readonly health?: number;
  /** The part that it is inside. */
  readonly holder?: string;
}

/** A part or a patch of the land, as a renderer needs it. */
export interface Thing {
  readonly id: number;
  readonly name: string;
  /** It is `plain` with no body, and in a replay's track. */
  readonly role:
    "land" | "static" | "kinematic" | "dynamic" | "sensor" | "being" | "limb" | "plain";
  /** Its look, or else its solid, for `Scene.figure`. Things of one shape share a number. */
  readonly figure: number | null;
  /** As `#rrggbb` or `#rrggbbaa`. */
  readonly colour: string | null;
  /** The name of its material, if that is a built-in one. */
  readonly material: string | null;
  readonly parent: number | null;
}

/** Take away the first, and then add the second. A thing that has changed is in both. */
export interface Changes {
  readonly removed: readonly number[];
  readonly added: readonly Thing[];
}

/** A plain shape about the origin, with round ones along y. A capsule's height includes its caps. */
export type Form =
  | { readonly shape: "sphere"; readonly radius: number }
  | { readonly shape: "box"; readonly size: Vec3 }
  | { readonly shape: "capsule" | "cylinder"; readonly radius: number; readonly height: number }
  | { readonly shape: "mesh"; readonly vertices: Float32Array; readonly triangles: Uint32Array }
  | Heights;

/** Rows along +x, each one cell further along +z. `holes` lists the cells that are missing. */
export interface Heights {
  readonly shape: "heights";
  readonly cell: number;
  readonly columns: number;
  readonly heights: Float32Array;
  readonly holes: Uint32Array;
}

/** One shape of a figure. */
export interface Piece {
  readonly at: Vec3;
  readonly rotation: Quat;
  readonly colour: string | null;
  readonly form: Form;
}

/** What it takes to draw a being. Its pose is that of its feet, and it faces +z. */
export interface Being {
  readonly id: number;
  /** Its player's. */
  readonly seat: number | null;
  /** Its player's name, or else its part's. */
  readonly name: string;
  readonly team: number;
  readonly mode: string;
  readonly height: number;
  /** Along its heading. */
  readonly speed: number;
  /** How fast its legs carry it, any way. */
  readonly pace: number;
  /** In its own frame. */
  readonly pelvis: Vec3;
  /** How far crouching has lowered the top of its head. */
  readonly ducked: number;
  /** In its own frame, and smoothed over steps for a camera. */
  readonly eye: Vec3;
  readonly carrying: boolean;
  /** Whether it takes `strafe` and `heading`. */
  readonly strafes: boolean;
  /** Whether it has a flight speed. */
  readonly flies: boolean;
  /** The id of the seat or the car that it is in, or is on its way to or from. */
  readonly sitsOn: number | null;
}

/** A car as it is now. Its forward is +x, and each of its wheels is a part of its own. */
export interface Car {
  /** Those of its chassis. */
  readonly id: number;
  readonly name: string;
  readonly vehicle: string;
  /** The length, height and width of its body's box. */
  readonly size: Vec3;
  /** The id of the being in its driving seat. */
  readonly driver: number | null;
  /** Along its heading. */
  readonly speed: number;
  readonly throttle: number;
  readonly steer: number;
  /** How hard it brakes in all, and whether it drives backward. */
  readonly brake: number;
  readonly reverse: boolean;
  /** -1 in reverse, 0 in neutral or for a direct drive, and forward from 1. */
  readonly gear: number;
  readonly rpm: number;
  readonly torque: number;
  /** From 0 to 1. */
  readonly handbrake: number;
  /** To its left, in radians. */
  readonly lean: number;
  /** Axle by axle, and the left first. */
  readonly wheels: readonly Wheel[];
}

export interface Wheel {
  /** That of its part. */
  readonly id: number;
  /** In newtons. */
  readonly load: number;
  /** Where it presses on something. It has none in the air. */
  readonly contact: {
    readonly at: Vec3;
    /** The id of the part that it is on. The land has none. */
    readonly on: number | null;
    /** -1 when it is locked, and near 1 in wheelspin. */
    readonly slipRatio: number;
    readonly slipAngle: number;
    /** Past 1 the tyre skids. */
    readonly skid: number;
  } | null;
}

/** A car's steering wheel, or one of its lamps that is lit. */
export interface Fitting {
  /** The id of its chassis, in whose frame it is placed. */
  readonly car: number;
  readonly kind: "brake_lamp" | "reverse_lamp" | "beam" | "steering_wheel";
  /** For `Scene.figure`. A beam has no pieces, and shines along its +x. */
  readonly figure: number;
  readonly at: Vec3;
  readonly rotation: Quat;
}

/** A part that roams. */
export interface Creature {
  readonly id: number;
  readonly name: string;
  readonly gait: "resting" | "standing" | "walking" | "stalking" | "fleeing" | "charging";
  /** While it rests, which of its `pauses` it is in. */
  readonly pause: string | null;
}

/** A rope, a cloth or a soft solid. */
export interface Soft {
  /** Its part's. */
  readonly id: number;
  /** That of each particle. */
  readonly radius: number;
  /** Three numbers for each particle. */
  readonly places: Float64Array;
  /** Two particles for each of a rope's segments, and three for each triangle of the others. */
  readonly links: Uint16Array;
  readonly faces: Uint16Array;
}

/** It raises the sea by height / 2 × sin 2π(way · (place − origin) / length − tick / period). */
export interface Wave {
  readonly height: number;
  readonly length: number;
  readonly way: Vec3;
  readonly period: number;
  readonly origin: Vec3;
}

/** A flight that has not happened. */
export interface AimLine {
  /** One for each 1/120 s. */
  readonly points: readonly Vec3[];
  /** The places in that list which a wormhole leads to. */
  readonly jumps: readonly number[];
  readonly end: "open" | "contact" | "captured";
  /** The mass or the zone that it ends at. */
  readonly part: string | null;
}

/** One of a world's actions. */
export interface Action {
  readonly name: string;
  /** The key that the world suggests. */
  readonly key: string | null;
  readonly offered: boolean;
}

export interface RayOptions {
  /** How far it goes. By default there is no limit. */
  readonly reach?: number;
  /** A part to pass through, if it is there. */
  readonly except?: string;
  /** Meet only what never moves. */
  readonly static?: boolean;
}

export interface Hit {
  readonly id: number;
  /** It is `null` for the land. */
  readonly part: string | null;
  readonly distance: number;
  readonly at: Vec3;
  readonly normal: Vec3;
  /** For a being or a ragdoll: the limb, such as `left_shin`, and its kind. */
  readonly limb: string | null;
  readonly zone: "head" | "torso" | "arm" | "leg" | null;
}
