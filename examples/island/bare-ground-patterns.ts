/** The patterns of earth, rock and sand. */
import { STONES, STRAWS } from './pattern-colours.ts';
import type { Pattern, PatternPainter } from './pattern-painter.ts';

function paintEarth(painter: PatternPainter): PatternPainter {
  const colours = '7b6249 6d563f 8a7156';
  return painter
    .addDomes({ perSquareMetre: 1500, colours, length: [3, 8], base: [0.15, 0.35], rise: 0.1 }, 0.6, 0.7)
    .addDomes(
      {
        perSquareMetre: 260,
        colours,
        length: [7, 18],
        base: [0.25, 0.45],
        rise: 0.25,
        cluster: { count: 4, radius: 7 },
      },
      0.6,
      0.7,
    )
    .addDomes({ perSquareMetre: 14, colours: STONES, length: [4, 11], base: [0.4, 0.5], rise: 0.2 }, 0.6, 0.9)
    .addBlades({ perSquareMetre: 45, colours: STRAWS, length: [12, 36], base: [0.4, 0.6], rise: 0.05 }, 1.5);
}

export const BARE_GROUND_PATTERNS = {
  plough: (painter) =>
    paintEarth(painter.fill('725a42', 32, 0.25, 0.25))
      .addRidges(128, 0.12, 0.45)
      .bakeShadows(0.5),
  soil: (painter) => paintEarth(painter.fill('826c4e', 32, 0.2, 0.2, 0.22)).bakeShadows(0.35),
  rock: (painter) =>
    painter
      .fill('8a857b', 128, 0.3, 0.18, 0.3)
      .addDomes(
        {
          perSquareMetre: 60,
          colours: '8a857b 7e7a72 948e82',
          length: [30, 90],
          base: [0.3, 0.55],
          rise: 0.08,
        },
        0.35,
        0.35,
      )
      .addGrain(0.3)
      .addBlades(
        {
          perSquareMetre: 5,
          colours: '5e5a52',
          length: [50, 170],
          base: [0.55, 0.7],
          rise: 0,
          cluster: { count: 2, radius: 2 },
        },
        2,
      )
      .addDomes(
        {
          perSquareMetre: 500,
          colours: 'a9ab92 9a9a70 6f6c64',
          length: [2, 7],
          base: [0.45, 0.6],
          rise: 0,
          cluster: { count: 40, radius: 18 },
        },
        0.6,
        0,
      )
      .addDomes(
        {
          perSquareMetre: 36,
          colours: STONES,
          length: [6, 26],
          base: [0.3, 0.5],
          rise: 0.3,
          cluster: { count: 6, radius: 40 },
        },
        0.5,
        0.8,
      )
      .bakeShadows(0.6),
  sand: (painter) =>
    painter
      .fill('d9c9a0', 64, 0.04, 0.12)
      .addRidges(32, 1.4, 0.09)
      .addDomes(
        { perSquareMetre: 24, colours: `${STONES} efe8d8`, length: [2, 6], base: [0.4, 0.5], rise: 0.1 },
        0.6,
        0.7,
      )
      .bakeShadows(0.3),
} satisfies Record<string, Pattern>;
