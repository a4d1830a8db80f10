/** Exports an image, paints on it, and measures the result. */

import assert from 'node:assert/strict';
import { hash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { differenceCiede2000 } from 'culori';
import { encode } from 'fast-png';
import { linearToSrgb } from '../../core/image/srgb.ts';
import { hashIntegers as noise, sampleFractalNoise } from '../../examples/island/noise.ts';
import { readImageFile } from '../../loaders/io/node/image-file.ts';
import { runFarfield } from './command.ts';

export const RED = [200, 40, 90];

/** Returns a photograph-like colour: fractal luminance, per-pixel noise, and lower-frequency hue. */
export function getPhotographColour(x, y) {
  const [shade, tint] = [
    50 * sampleFractalNoise(x, y, 24, 4) + 10 * noise(x, y),
    25 * sampleFractalNoise(y, x, 30, 2),
  ];
  return [135 + shade + tint, 120 + shade, 90 + shade - tint];
}

/** Returns the SHA-256 of every file under `directory`, by relative path. */
export function hashDirectory(directory) {
  const entries = existsSync(directory)
    ? readdirSync(directory, { recursive: true, withFileTypes: true })
    : [];
  const paths = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(
    paths.map((path) => [
      path.slice(directory.length + 1).replaceAll('\\', '/'),
      hash('sha256', readFileSync(path)),
    ]),
  );
}

/** Returns helpers that run the command line in `cwd`. */
export function createCliHelpers(cwd) {
  const run = async (...args) => {
    const { status, stderr, json } = await runFarfield([...args, '--json'], { cwd });
    assert.equal(status, 0, stderr);
    return json();
  };
  return {
    run,
    async refuses(args, message) {
      const { status, stderr } = await runFarfield(args, { cwd });
      assert.match(stderr, message);
      assert.equal(status, 2);
      assert.doesNotMatch(stderr, /^\s+at /m);
    },
    /** Exports an image. Returns a function that saves the export with a rectangle of pixels painted, or with none. */
    async exported(world, cells, name, ...options) {
      await run('export', world, '--cells', cells, '--out', name, ...options);
      const image = await readImageFile(join(cwd, name), true);
      return ([left, top, width, height] = [0, 0, 0, 0], getColour = () => RED) => {
        const data = image.data.slice();
        for (let y = top; y < top + height; y++)
          for (let x = left; x < left + width; x++) data.set(getColour(x, y), 4 * (y * image.width + x));
        writeFileSync(join(cwd, name), encode({ ...image, data }, { zlib: { level: 1 } }));
        return { ...image, data };
      };
    },
    /** Returns the probed albedo as sRGB bytes. */
    async colourAt(world, position, ...options) {
      const [{ albedo }] = await run('probe', world, `--at=${position}`, ...options);
      return albedo.map((value) => 255 * linearToSrgb(value));
    },
  };
}

/** Returns the mean CIEDE2000 between two RGBA8 images at the byte `offsets`. */
export function getMeanDeltaE(actual, expected, offsets) {
  const difference = differenceCiede2000();
  const getRgb = ({ data }, offset) => ({
    mode: 'rgb',
    r: data[offset] / 255,
    g: data[offset + 1] / 255,
    b: data[offset + 2] / 255,
  });
  return (
    offsets.reduce((sum, offset) => sum + difference(getRgb(actual, offset), getRgb(expected, offset)), 0) /
    offsets.length
  );
}
