import { encode } from 'fast-png';
import { getGlyphDots } from './font.ts';

export type Point = [number, number];

/** An RGB colour, encoded as 0xRRGGBB. */
export type Colour = number;

/** The width and height in pixels: one tile of a vision model. `IMAGE_TOKENS` in `llm/cost.ts` assumes this size. */
export const CANVAS_SIZE = 512;

const DOT_PIXELS = 2;
export const GLYPH_SIZE = { width: 6 * DOT_PIXELS, height: 7 * DOT_PIXELS };

/** A square RGB image. Drawing is clipped to its bounds. */
export class Canvas {
  readonly #pixels = Buffer.alloc(CANVAS_SIZE * CANVAS_SIZE * 3);

  constructor(background: Colour) {
    this.fillRectangle([0, 0], [CANVAS_SIZE, CANVAS_SIZE], background);
  }

  fillRectangle([left, top]: Point, [width, height]: Point, colour: Colour): void {
    for (let y = Math.max(top, 0); y < Math.min(top + height, CANVAS_SIZE); y++) {
      for (let x = Math.max(left, 0); x < Math.min(left + width, CANVAS_SIZE); x++)
        this.#pixels.writeUIntBE(colour, (y * CANVAS_SIZE + x) * 3, 3);
    }
  }

  fillCircle(centre: Point, radius: number, colour: Colour): void {
    this.#fillRows(centre, radius, (dy) => Math.floor(Math.sqrt(radius * (radius + 1) - dy ** 2)), colour);
  }

  fillDiamond(centre: Point, radius: number, colour: Colour): void {
    this.#fillRows(centre, radius, (dy) => radius - Math.abs(dy), colour);
  }

  drawLine([x, y]: Point, [toX, toY]: Point, colour: Colour): void {
    const length = Math.max(Math.abs(toX - x), Math.abs(toY - y));
    for (let step = 0; step < length; step++) {
      const interpolate = (from: number, to: number): number => Math.round(from + ((to - from) * step) / length) - 1;
      this.fillRectangle([interpolate(x, toX), interpolate(y, toY)], [3, 3], colour);
    }
  }

  /** Draws `text`. `outlineWidth` widens each stroke by that many pixels per side, to draw a narrow outline. */
  drawText([left, top]: Point, text: string, colour: Colour, outlineWidth = 0): void {
    const side = DOT_PIXELS + 2 * outlineWidth;
    for (const [index, character] of Array.from(text).entries()) {
      for (const [x, y] of getGlyphDots(character))
        this.fillRectangle(
          [left + index * GLYPH_SIZE.width + x * DOT_PIXELS - outlineWidth, top + y * DOT_PIXELS - outlineWidth],
          [side, side],
          colour,
        );
    }
  }

  encodePng(): Buffer {
    return Buffer.from(encode({ width: CANVAS_SIZE, height: CANVAS_SIZE, channels: 3, data: this.#pixels }));
  }

  #fillRows([x, y]: Point, radius: number, getHalfWidth: (dy: number) => number, colour: Colour): void {
    for (let dy = -radius; dy <= radius; dy++)
      this.fillRectangle([x - getHalfWidth(dy), y + dy], [2 * getHalfWidth(dy) + 1, 1], colour);
  }
}
