/** The names by which an import recognises the layers of an exported Photoshop document. */
export const GROUND_LAYER_NAME = 'Ground';
export const GUIDE_LAYER_PREFIX = 'Guide:';
