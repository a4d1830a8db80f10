/** The patterns of a road's shoulder, surface and markings. */
import { STONES } from './pattern-colours.ts';
import type { Pattern } from './pattern-painter.ts';

export const ROAD_PATTERNS = {
  gravel: (painter) =>
    painter
      .fill('857a64', 32, 0.2, 0.35, 0.1)
      .addDomes(
        { perSquareMetre: 2600, colours: STONES, length: [2.5, 6], base: [0.12, 0.3], rise: 0.12 },
        0.6,
        0.8,
      )
      .addDomes(
        {
          perSquareMetre: 380,
          colours: STONES,
          length: [5, 11],
          base: [0.25, 0.45],
          rise: 0.25,
          cluster: { count: 8, radius: 26 },
        },
        0.55,
        1,
      )
      .addDomes(
        { perSquareMetre: 12, colours: STONES, length: [11, 20], base: [0.45, 0.6], rise: 0.35 },
        0.55,
        1,
      )
      .bakeShadows(0.5),
  asphalt: (painter) =>
    painter
      .fill('525356', 16, 0.14, 0.35)
      .addDomes(
        {
          perSquareMetre: 5200,
          colours: '646568 5a5b5e 727274 46474a',
          length: [1.6, 3.8],
          base: [0.2, 0.4],
          rise: 0.15,
        },
        0.65,
        0.6,
      )
      .addDomes(
        { perSquareMetre: 260, colours: '8e8c88 9a958c', length: [1.6, 3.2], base: [0.4, 0.5], rise: 0.15 },
        0.65,
        0.5,
      )
      .bakeShadows(0.3),
  line: (painter) =>
    painter
      .fill('e6e4da', 16, 0.08, 0.07)
      .addDomes(
        {
          perSquareMetre: 800,
          colours: '8a8a88 a8a7a2 707072',
          length: [1.2, 3],
          base: [0.2, 0.3],
          rise: 0,
          cluster: { count: 10, radius: 12 },
        },
        0.6,
        0,
      )
      .bakeShadows(0.15),
} satisfies Record<string, Pattern>;
