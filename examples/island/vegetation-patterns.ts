/** The patterns of grass, crops, hedges, heath and woodland. */
import type { LayerImage } from './layer-image.ts';
import { GREENS, STRAWS } from './pattern-colours.ts';
import type { Pattern, PatternPainter } from './pattern-painter.ts';

function paintTurf(painter: PatternPainter): PatternPainter {
  return painter
    .fill('424f28', 32, 0.3, 0.3, 0.05)
    .addBlades({ perSquareMetre: 500, colours: STRAWS, length: [10, 24], base: [0.1, 0.2], rise: 0.1 }, 1)
    .addBlades(
      {
        perSquareMetre: 4400,
        colours: GREENS,
        length: [9, 22],
        base: [0.08, 0.25],
        rise: 0.3,
        cluster: { count: 12, radius: 6 },
      },
      1.7,
    );
}

function paintCereal(painter: PatternPainter, stalks: string, ears: string): LayerImage {
  const rows = { rowHalfWidth: 190, cluster: { count: 7, radius: 6 } };
  return painter
    .fill('5d4d33', 32, 0.3, 0.3, 0.05)
    .addBlades(
      { ...rows, perSquareMetre: 2000, colours: stalks, length: [22, 46], base: [0.1, 0.35], rise: 0.4 },
      1.7,
    )
    .addDomes(
      {
        ...rows,
        perSquareMetre: 420,
        colours: ears,
        length: [12, 19],
        base: [0.6, 0.85],
        rise: 0.1,
        cluster: { count: 4, radius: 22 },
      },
      0.2,
      0.6,
    )
    .bakeShadows(0.4);
}

export const VEGETATION_PATTERNS = {
  verge: (painter) =>
    paintTurf(painter)
      .addBlades(
        {
          perSquareMetre: 900,
          colours: `${GREENS} 9aa557`,
          length: [22, 52],
          base: [0.25, 0.5],
          rise: 0.45,
          cluster: { count: 45, radius: 9 },
        },
        2.2,
      )
      .addBlades(
        {
          perSquareMetre: 70,
          colours: STRAWS,
          length: [30, 64],
          base: [0.4, 0.6],
          rise: 0.4,
          cluster: { count: 7, radius: 8 },
        },
        1.2,
      )
      .addDomes(
        {
          perSquareMetre: 22,
          colours: 'f4f2e6',
          length: [4, 6.5],
          base: [0.85, 0.95],
          rise: 0.1,
          cluster: { count: 7, radius: 48 },
        },
        0.8,
        0.2,
      )
      .addDomes(
        {
          perSquareMetre: 10,
          colours: 'f0cf35',
          length: [4, 6],
          base: [0.85, 0.95],
          rise: 0.1,
          cluster: { count: 4, radius: 36 },
        },
        0.8,
        0.2,
      )
      .bakeShadows(0.5),
  pasture: (painter) =>
    paintTurf(painter)
      .addBlades(
        {
          perSquareMetre: 520,
          colours: GREENS,
          length: [16, 34],
          base: [0.25, 0.45],
          rise: 0.4,
          cluster: { count: 30, radius: 8 },
        },
        2,
      )
      .addDomes(
        {
          perSquareMetre: 300,
          colours: '58803a 648c42',
          length: [4, 6],
          base: [0.4, 0.5],
          rise: 0.05,
          cluster: { count: 75, radius: 30 },
        },
        0.8,
        0.5,
      )
      .addDomes(
        {
          perSquareMetre: 5,
          colours: 'e8e2d4',
          length: [3.5, 5],
          base: [0.7, 0.8],
          rise: 0.1,
          cluster: { count: 3, radius: 30 },
        },
        0.8,
        0.5,
      )
      .bakeShadows(0.45),
  wheat: (painter) => paintCereal(painter, 'c2ab68 b39a58 cdb97c', 'dcc384 d0b06a'),
  barley: (painter) => paintCereal(painter, '86994c 93a458 7a9048', 'b2bb74 a6b468'),
  rape: (painter) =>
    paintTurf(painter)
      .addDomes(
        {
          perSquareMetre: 2600,
          colours: 'e2cf3c d6c636 ecdc58',
          length: [3, 6],
          base: [0.5, 0.9],
          rise: 0.1,
          cluster: { count: 14, radius: 10 },
          rowHalfWidth: 190,
        },
        0.7,
        0.4,
      )
      .bakeShadows(0.35),
  hedge: (painter) =>
    painter
      .fill('1f3616', 32, 0.3, 0.3, 0.05)
      .addDomes(
        {
          perSquareMetre: 4600,
          colours: '35592a 2c4d26 456a30 3a5424',
          length: [7, 13],
          base: [0.1, 0.9],
          rise: 0.06,
          cluster: { count: 50, radius: 28 },
        },
        0.5,
        0.7,
      )
      .bakeShadows(0.6),
  heath: (painter) =>
    paintTurf(painter)
      .addBlades(
        {
          perSquareMetre: 900,
          colours: STRAWS,
          length: [18, 40],
          base: [0.25, 0.5],
          rise: 0.4,
          cluster: { count: 40, radius: 22 },
        },
        1.6,
      )
      .addDomes(
        {
          perSquareMetre: 2600,
          colours: '7a6258 6a5c40 8a6a78',
          length: [2.5, 5],
          base: [0.5, 0.8],
          rise: 0.1,
          cluster: { count: 260, radius: 34 },
        },
        0.7,
        0.6,
      )
      .bakeShadows(0.45),
  wood: (painter) =>
    painter
      .fill('33401f', 64, 0.5, 0.3)
      .addDomes(
        {
          perSquareMetre: 520,
          colours: '5a5230 4a4a28 6e5630 7a6236',
          length: [10, 19],
          base: [0.2, 0.45],
          rise: 0.04,
        },
        0.45,
        0.4,
      )
      .addBlades({ perSquareMetre: 8, colours: '4d4030', length: [40, 110], base: [0.5, 0.6], rise: 0 }, 3)
      .addBlades(
        {
          perSquareMetre: 300,
          colours: '4c6034 566a3a',
          length: [20, 44],
          base: [0.4, 0.6],
          rise: 0.3,
          cluster: { count: 22, radius: 5 },
        },
        4,
      )
      .bakeShadows(0.5),
} satisfies Record<string, Pattern>;

/** Tree crowns, for a ring of 8 texels per metre. */
export function paintCanopy(painter: PatternPainter): LayerImage {
  return painter
    .fill('1c3018', 8, 0.3, 0.3, 0.05)
    .addDomes(
      {
        perSquareMetre: 9000,
        colours: '34552a 3f632e 2c4c28 4a6830',
        length: [4, 11],
        base: [0.1, 0.7],
        rise: 0.2,
        cluster: { count: 60, radius: 22 },
      },
      0.7,
      0.9,
    )
    .bakeShadows(0.55);
}
