/** Colours for what has none of its own, and the patterns that show size and motion. */

import type { Being, Form, Thing } from "ninepin";
import * as THREE from "three";

const BY_MATERIAL: Readonly<Record<string, string>> = {
  wood: "#c8975a",
  steel: "#7d8896",
  rubber: "#33363b",
  ice: "#c4e9f5",
  bouncy: "#f06595",
};
const PROPS = ["#e8684a", "#f2b134", "#4fb0a5", "#5b8def", "#a278dc", "#7fb347"];
const PLAYERS = [
  "#2f7de1",
  "#e5484d",
  "#f5b316",
  "#30a46c",
  "#8e4ec6",
  "#f76b15",
  "#12a5b8",
  "#e93d82",
];

export const MARKED = { solid: new THREE.Color(0xff3b2f), ghost: new THREE.Color(0x18c8ff) };
export const GHOST = new THREE.Color(0x55616e);
export const SLEEP = { asleep: new THREE.Color(0x5a6f9e), awake: new THREE.Color(0xffaa28) };

export function colourOf({ colour, material, role, name }: Thing): string {
  if (colour !== null) return colour;
  if (role === "land") return "#ffffff";
  const known = BY_MATERIAL[material ?? ""];
  if (known !== undefined) return known;
  if (role === "static") return "#a7adb3";
  if (role === "kinematic") return "#7f9cc4";
  // Parts that are numbered alike share one.
  const letters = new TextEncoder().encode(name.replaceAll(/[\d_#]+/gu, ""));
  return PROPS[letters.reduce((sum, letter) => sum + letter, 0) % PROPS.length] ?? "#ffffff";
}

/** By team, or with no team by seat. */
export function colourOfBeing({ seat, team, name }: Being): string {
  const number = team > 0 ? team - 1 : (seat ?? Number(/^player(\d+)$/u.exec(name)?.[1]));
  return PLAYERS[number % PLAYERS.length] ?? "#8b98a5";
}

/** From `#rrggbb` or `#rrggbbaa`. */
export function split(colour: string): { rgb: THREE.Color; opacity: number } {
  const opacity = Number.parseInt(colour.slice(7) || "ff", 16) / 255;
  return { rgb: new THREE.Color(colour.slice(0, 7)), opacity };
}

export interface Finish {
  /** `moving` is for a bare solid that moves, and `still` for ground. */
  readonly pattern: "none" | "moving" | "still" | "ghost";
  readonly opacity: number;
}

export function materialFor({ shape }: Form, { pattern, opacity }: Finish): THREE.Material {
  if (pattern === "ghost") {
    return new THREE.MeshBasicMaterial({ wireframe: true });
  }
  const material = new THREE.MeshPhongMaterial({
    specular: pattern === "still" ? 0 : 0x222222,
    shininess: 40,
    vertexColors: shape === "heights",
    side: shape === "mesh" ? THREE.DoubleSide : THREE.FrontSide,
    shadowSide: shape === "heights" ? THREE.DoubleSide : null,
    transparent: opacity < 1,
    depthWrite: opacity === 1,
    opacity,
  });
  if (pattern === "still") material.onBeforeCompile = chequer;
  if (pattern === "moving" && shape === "box") material.map = FRAMED;
  if (pattern === "moving" && (shape === "sphere" || shape === "cylinder")) material.map = STRIPED;
  return material;
}

/** Faint 2 m squares on what faces up. They fade out where a pixel would span them. */
function chequer(shader: THREE.WebGLProgramParametersWithUniforms): void {
  shader.fragmentShader = shader.fragmentShader.replace(
    "#include <normal_fragment_maps>",
    `vec2 at = (cameraPosition - vViewPosition * mat3(viewMatrix)).xz * 0.25;
    vec2 span = fwidth(at);
    vec2 side = clamp((abs(fract(at + 0.25) - 0.5) - 0.25) / (span + 0.0001), -1.0, 1.0);
    float up = smoothstep(0.9, 0.99, (normal * mat3(viewMatrix)).y);
    diffuseColor.rgb *= 1.0 + 0.05 * up * side.x * side.y * max(1.0 - 2.0 * length(span), 0.0);`,
  );
}

function texture(shade: (x: number, y: number) => number): THREE.Texture {
  const size = 64;
  const bytes = Uint8Array.from({ length: size * size * 4 }, (_, k) => {
    const [x, y] = [((k >> 2) % size) + 0.5, Math.floor(k / 4 / size) + 0.5];
    return k % 4 === 3 ? 255 : 255 * shade(x / size, y / size);
  });
  const made = new THREE.DataTexture(bytes, size, size);
  const filters = { magFilter: THREE.LinearFilter, minFilter: THREE.LinearMipmapLinearFilter };
  return Object.assign(made, filters, { generateMipmaps: true, anisotropy: 4, needsUpdate: true });
}

const FRAMED = texture((x, y) => {
  const edge = Math.min(x, y, 1 - x, 1 - y);
  return edge < 0.02 ? 0.4 : edge < 0.11 ? 0.76 : 1;
});
const STRIPED = texture((x) => (Math.floor(x * 4) % 2 === 0 ? 1 : 0.6));
