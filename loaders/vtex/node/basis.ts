/** BC7 and BC3 transcoding with Basis Universal, through the module inside `ktx2-encoder`. */
import { writeDds } from '../../../core/codecs/dds.ts';
import { createBlankRaster, type Raster } from '../../../core/codecs/raster.ts';

const TRANSCODER_FORMATS = { bc7: 'cTFBC7_RGBA', bc3: 'cTFBC3_RGBA', rgba8: 'cTFRGBA32' } as const;
type BasisFormat = keyof typeof TRANSCODER_FORMATS;

interface DdsFile {
  startTranscoding(): boolean;
  transcodeImage(
    output: Uint8Array,
    level: 0,
    layer: 0,
    face: 0,
    format: number,
    alphaOnly: 0,
    channel0: -1,
    channel1: -1,
  ): number;
  close(): void;
  delete(): void;
}

interface BasisModule {
  initializeBasis(): void;
  DDSFile: new (bytes: Uint8Array) => DdsFile;
  transcoder_texture_format: Record<(typeof TRANSCODER_FORMATS)[BasisFormat], { value: number }>;
}

// The module is not among the package's exports, which is why the package's version is pinned.
const { default: loadBasisModule } = await import(
  new URL('../basis/basis_encoder.js', import.meta.resolve('ktx2-encoder')).href
);
const basis: BasisModule = await loadBasisModule();
basis.initializeBasis();

/** Encodes RGBA8, or decodes to it. */
export function convertWithBasis(raster: Raster, format: BasisFormat): Raster {
  const converted = createBlankRaster(format, raster.width, raster.height);
  const { value } = basis.transcoder_texture_format[TRANSCODER_FORMATS[format]];
  using disposables = new DisposableStack();
  const file = disposables.adopt(new basis.DDSFile(writeDds(raster)), (dds) => {
    dds.close();
    dds.delete();
  });
  if (!file.startTranscoding() || !file.transcodeImage(converted.data, 0, 0, 0, value, 0, -1, -1)) {
    throw new Error(
      `Basis could not convert ${raster.width} x ${raster.height} ${raster.format} to ${format}`,
    );
  }
  return converted;
}
