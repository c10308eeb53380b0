/** Land as triangles. It comes in patches, and each is shaded by its neighbours' heights too, so that no seam shows. */

import type { Heights, Piece, Vec3 } from "ninepin";
import * as THREE from "three";

/** Larger land is drawn from every second height, or fewer. */
const MOST_CELLS = 512;

const GRASS = new THREE.Color(0x629a45);
const HEATH = new THREE.Color(0x86a04e);
const SAND = new THREE.Color(0xdcca98);
const ROCK = new THREE.Color(0x8a8178);
const DEEP = new THREE.Color(0x1679a8);

/** Where a patch lies among the whole land's heights. */
interface Span {
  readonly left: number;
  readonly top: number;
  readonly columns: number;
  readonly rows: number;
}

export class Land {
  #heights = new Float32Array();
  #columns = 0;
  #rows = 0;

  /** Takes in patches that are new or have changed. The first to come are all that there are. */
  take(pieces: readonly Pick<Piece, "form" | "at">[]): this {
    const patches = pieces.flatMap(({ form, at }) =>
      form.shape === "heights" ? [{ heights: form.heights, ...spanOf(form, at) }] : [],
    );
    const width = Math.max(this.#columns, ...patches.map((it) => it.left + it.columns));
    const depth = Math.max(this.#rows, ...patches.map((it) => it.top + it.rows));
    if (width > this.#columns || depth > this.#rows) {
      [this.#heights, this.#columns, this.#rows] = [new Float32Array(width * depth), width, depth];
    }
    for (const { heights, left, top, columns, rows } of patches) {
      for (let row = 0; row < rows; row++) {
        const own = heights.subarray(row * columns, (row + 1) * columns);
        this.#heights.set(own, (top + row) * width + left);
      }
    }
    return this;
  }

  /** That of a patch that it has taken in. Its cells are cut along the same diagonal as the engine's. */
  geometryOf(form: Heights, at: Vec3, sea = -Infinity): THREE.BufferGeometry {
    const [{ left, top, columns, rows }, { cell }] = [spanOf(form, at), form];
    // A power of two divides a patch's side, so neighbours keep the same heights along their edge.
    const cells = Math.max(this.#columns, this.#rows) - 1;
    const stride = THREE.MathUtils.ceilPowerOfTwo(Math.max(cells / MOST_CELLS, 1));
    const kept = (count: number): number[] =>
      Array.from({ length: Math.ceil((count - 1) / stride) + 1 }, (_, k) =>
        Math.min(k * stride, count - 1),
      );
    const [xs, zs, missing] = [kept(columns), kept(rows), new Set(form.holes)];
    const [places, normals, colours]: [number[], number[], number[]] = [[], [], []];
    const triangles: number[] = [];
    zs.forEach((z, row) => {
      xs.forEach((x, column) => {
        const [i, j, k, next] = [left + x, top + z, row * xs.length + column, xs.length];
        const [height, normal] = [this.#height(i, j), this.#normal(i, j, stride, cell)];
        places.push(x * cell, height, z * cell);
        normals.push(...normal);
        colours.push(...colourAt(i * cell, height - sea, j * cell, normal.y));
        if (x < columns - 1 && z < rows - 1 && !missing.has(z * (columns - 1) + x)) {
          triangles.push(k, k + next, k + 1, k + 1, k + next, k + next + 1);
        }
      });
    });
    return new THREE.BufferGeometry()
      .setIndex(triangles)
      .setAttribute("position", new THREE.Float32BufferAttribute(places, 3))
      .setAttribute("normal", new THREE.Float32BufferAttribute(normals, 3))
      .setAttribute("color", new THREE.Float32BufferAttribute(colours, 3));
  }

  #height(i: number, j: number): number {
    return this.#heights[j * this.#columns + i] ?? 0;
  }

  #normal(i: number, j: number, stride: number, cell: number): THREE.Vector3 {
    const [west, east] = [Math.max(i - stride, 0), Math.min(i + stride, this.#columns - 1)];
    const [north, south] = [Math.max(j - stride, 0), Math.min(j + stride, this.#rows - 1)];
    const alongX = (this.#height(west, j) - this.#height(east, j)) / (east - west);
    const alongZ = (this.#height(i, north) - this.#height(i, south)) / (south - north);
    return new THREE.Vector3(alongX, cell, alongZ).normalize();
  }
}

function spanOf({ cell, columns, heights }: Heights, at: Vec3): Span {
  const rows = Math.floor(heights.length / Math.max(columns, 1));
  return { left: Math.round(at[0] / cell), top: Math.round(at[2] / cell), columns, rows };
}

function colourAt(x: number, overSea: number, z: number, flatness: number): THREE.Color {
  const { smoothstep } = THREE.MathUtils;
  return GRASS.clone()
    .lerp(HEATH, 0.3 + 0.3 * Math.sin(x * 0.19 + 2 * Math.sin(z * 0.13)))
    .lerp(SAND, 1 - smoothstep(overSea, 1, 1.9))
    .lerp(ROCK, 1 - smoothstep(flatness, 0.62, 0.85))
    .lerp(DEEP, 1 - smoothstep(overSea, -4, -0.3));
}
