/** sRGB colour lists that several patterns share. */

export const GREENS = '6d8c44 62823e 7d994e 5a7a3c 8aa058';
export const STRAWS = 'b9a96a a39a58 c4b581';
export const STONES = '9a9384 8a8478 aaa291 77736c 9c8c74 b8b2a4 6b665e';
