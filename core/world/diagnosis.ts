/** The options and results of `farfield doctor`. */
import type { Season, WorldOptions } from './world.ts';

export interface InspectionOptions {
  /** Reads every file instead of a sample. */
  readonly all?: boolean | undefined;
  /** Called after each item of each stage. */
  readonly onProgress?: ((stage: string, doneCount: number, totalCount: number) => void) | undefined;
  readonly signal?: AbortSignal | undefined;
}

export interface DiagnosisOptions extends InspectionOptions, WorldOptions {
  /** The season in which ring 6 is compared with the far field. The other checks cover all seasons. */
  readonly season: Season;
}

/** It holds names of game files, counts and means: no texel, and no path of the user's. */
export interface Diagnosis {
  readonly layout: 'archived' | 'extracted';
  readonly coverage: 'all' | 'sample';
  readonly checks: readonly CheckResult[];
  readonly weightEdges: WeightEdgeReport;
  readonly farFieldMatch: readonly CellMatch[];
  readonly counts: Readonly<Record<string, Histogram>>;
}

export interface CheckResult {
  readonly name: string;
  readonly unit: string;
  /** 0 if the world has nothing for this check. */
  checked: number;
  failed: number;
  readonly examples: { readonly subject: string; readonly reason: string }[];
}

export type Histogram = Record<string, number>;

export interface MeanDifference {
  /** Of one layer's weight, 0 to 1, at one texel of an edge. */
  readonly meanDifference: number;
  readonly sampleCount: number;
}

export interface WeightEdgeReport extends MeanDifference {
  /** Between each edge texel and its neighbour within the tile. It exceeds `meanDifference` if outer texels lie on the edges. */
  readonly interiorMeanDifference: number;
  /** By the block that stores the weight, on either side of the edge. */
  readonly byBlockKind: Record<string, MeanDifference>;
  readonly byDirection: Record<string, MeanDifference>;
  /** A three-layer tile against one of 1, 2 or 3 layers, which are the cases with published values. */
  readonly byLayerCounts: Record<string, MeanDifference>;
  /** Over the edges that the alternative changes. `defaultMeanDifference` is our decoding's, on the same edges. */
  readonly byAlternative: Record<string, MeanDifference & { readonly defaultMeanDifference: number }>;
}

export interface CellMatch {
  readonly cell: string;
  readonly season: Season;
  /** The mean CIEDE2000. */
  readonly deltaE: number;
  /** Pearson's, over the three sRGB channels. 0 if either image is uniform. */
  readonly correlation: number;
  /** The lower of the two images' standard deviations, in sRGB bytes. */
  readonly contrast: number;
  /** The transform of ring 6 that correlates best. */
  readonly bestOrientation: string;
  readonly bestCorrelation: number;
}
