/** Floats per texel of a composite: linear R, G, B and A, then the coverage, which is the fraction of them that is paint. */
export const COLOUR_STRIDE = 5;
export const COVERAGE = 4;
/** Albedo has no alpha, so that channel holds how far the relief is flattened. */
export const RELIEF = 3;
/** The coverage of a texel that is graded, rather than painted over. It is re-encoded, and keeps the shipped luminance if it can. */
export const GRADED_COVERAGE = 1e-5;
