import assert from 'node:assert/strict';
import { test } from 'node:test';
import { deflateSync } from 'node:zlib';
import { convertP3ToXyz65, convertXyz65ToRgb } from 'culori';
import { srgbToLinear } from '../../core/image/srgb.ts';
import { decodeImage } from '../../loaders/io/node/image-decoder.ts';
import { decodeImageBytes } from '../../loaders/io/node/image-file.ts';
import { decodeFileToRaster } from '../../plugin/ui/decode-image.ts';
import { assertClose, assertRejectsCorruption } from '../support/checks.ts';
import {
  encodeFixedPoint,
  encodePsd,
  encodeTaggedPng,
  encodeTga,
  getProfile,
  openWithSharp,
} from '../support/image-formats.ts';
import { paintRaster } from '../support/worlds.ts';

const COLOUR = [180, 90, 60, 200];
const pixel = paintRaster(1, () => COLOUR);
const deepPixel = { ...pixel, data: Uint16Array.from(COLOUR, (value) => 257 * value) };
const pattern = paintRaster(5, (x, y) => [50 * x, 50 * y, 7, 255 - 20 * x]);
const p3Colour = convertXyz65ToRgb(convertP3ToXyz65({ r: 180 / 255, g: 90 / 255, b: 60 / 255 }));
const FROM_P3 = [255 * p3Colour.r, 255 * p3Colour.g, 255 * p3Colour.b, 200];
const LINEAR = { gAMA: encodeFixedPoint(1) };
const P3_CHROMATICITIES = { cHRM: encodeFixedPoint(0.3127, 0.329, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06) };
const createIccChunk = async (name) => ({ iCCP: [65, 0, 0, ...deflateSync(await getProfile(name))] });
const decodePixels = async (bytes, path = 'a.png', isData = false) =>
  (await decodeImageBytes(bytes, path, isData)).data;

test("a PNG's colour chunks apply in the specification's order, at both depths", async () => {
  const [p3Profile, srgbProfile] = [await createIccChunk('p3'), await createIccChunk('srgb')];
  for (const [chunks, expected] of [
    [{}, COLOUR],
    [LINEAR, [218.7, 160.3, 133.1, 200]],
    [{ gAMA: encodeFixedPoint(1 / 2.2) }, COLOUR],
    [P3_CHROMATICITIES, FROM_P3],
    [{ ...LINEAR, ...P3_CHROMATICITIES, sRGB: [0] }, COLOUR],
    [{ ...LINEAR, ...p3Profile }, FROM_P3],
    [{ ...LINEAR, ...srgbProfile }, COLOUR],
    [{ ...srgbProfile, cICP: [12, 13, 0, 1] }, FROM_P3],
    [{ ...p3Profile, cICP: [1, 13, 0, 1] }, COLOUR],
    [{ cICP: [1, 13, 0, 0] }, [191, 86.2, 51.2, 200]],
  ]) {
    for (const image of [pixel, deepPixel]) {
      const png = encodeTaggedPng(image, chunks);
      assertClose(
        await decodePixels(png),
        expected,
        0.8,
        `${Object.keys(chunks)}, ${image.data.constructor.name}`,
      );
      assertClose(await decodePixels(png, 'a.png', true), COLOUR, 0, 'data');
    }
  }
});

test('a 16-bit linear PNG gives back every sRGB value, as a file and as a stamp', async () => {
  const expected = paintRaster(16, (x, y) => [16 * y + x, 255 - 16 * y - x, x, 255]);
  const data = Uint16Array.from(expected.data, (value) => Math.round(65_535 * srgbToLinear(value / 255)));
  const png = encodeTaggedPng({ ...expected, data }, LINEAR);
  assert.deepEqual(await decodePixels(png), expected.data);
  assert.deepEqual(await decodeFileToRaster(new File([png], 'stamp.png')), expected);
});

test('only a colour conversion gives a tolerance', async () => {
  const getTolerances = async (chunks) =>
    (await decodeImage(encodeTaggedPng(pixel, chunks), 'a.png', {})).tolerances;
  assert.equal(await getTolerances(await createIccChunk('srgb')), undefined);
  assert.equal((await getTolerances(await createIccChunk('p3')))[128], 1);
  // The first step of 8-bit linear data spans 13 sRGB values.
  assert.equal((await getTolerances(LINEAR))[0], 7);
});

test('HDR and unknown formats are rejected', async () => {
  const floatTiff = await openWithSharp(pixel)
    .toColourspace('scrgb')
    .tiff({ compression: 'none' })
    .toBuffer();
  const [pq, hlg] = [16, 18].map((transfer) => encodeTaggedPng(deepPixel, { cICP: [9, transfer, 0, 1] }));
  for (const bytes of [pq, hlg, floatTiff]) await assert.rejects(decodePixels(bytes), /a\.png: HDR/);
  await assert.rejects(decodeFileToRaster(new File([pq], 'stamp.png')), /stamp\.png: HDR/);
  await assert.rejects(
    decodePixels(Buffer.from('gimp xcf v011'), 'a.xcf'),
    /a\.xcf: .*PNG, TGA, PSD, TIFF, WebP, JPEG and DDS/,
  );
  await assert.rejects(
    decodePixels(encodeTaggedPng(pixel, { cHRM: new Uint8Array(32) })),
    /cHRM chunk is invalid/,
  );
});

test('TGA decodes in each layout, and is rejected when truncated', async () => {
  for (const options of [{}, { isTopDown: true }, { isRunLength: true }]) {
    const bytes = encodeTga(pattern, options);
    assert.deepEqual(await decodePixels(bytes, 'a.TGA'), pattern.data);
    await assert.rejects(decodePixels(bytes.subarray(0, -1), 'a.tga'), /a\.tga: TGA is truncated/);
  }
  assertClose(await decodePixels(encodeTga(pixel, { hasAlpha: false }), 'a.tga'), COLOUR.with(3, 255), 0);
});

test("a PSD's flattened image is converted from its profile", async () => {
  const opaque = paintRaster(8, () => COLOUR.with(3, 255));
  const layers = [{ name: 'Layer', imageData: opaque }];
  assert.deepEqual(await decodePixels(encodePsd(opaque, layers), 'a.psd'), opaque.data);
  const converted = await decodePixels(
    encodePsd(opaque, layers, { iccProfile: await getProfile('p3') }),
    'a.psd',
  );
  assertClose(converted.subarray(0, 4), FROM_P3.with(3, 255), 0.8);
});

test('corrupt files give an InputError', async () => {
  for (const [path, bytes] of [
    ['a.png', encodeTaggedPng(pattern, { ...LINEAR, ...P3_CHROMATICITIES })],
    ['a.png', encodeTaggedPng(pattern, { cICP: [12, 13, 0, 1] })],
    ['a.tga', encodeTga(pattern, { isRunLength: true })],
    [
      'a.psd',
      encodePsd(pattern, [
        { name: 'Ground', imageData: pattern },
        { name: 'Paint', imageData: pattern },
      ]),
    ],
  ])
    await assertRejectsCorruption(
      bytes,
      (input) => decodeImage(input, path, { isUnmodifiedGround: async () => true }),
      { runs: 60 },
    );
});
