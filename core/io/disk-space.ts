/** Returns the clause of an error that says how far `freeBytes` falls short of `requiredBytes`. */
export function describeDiskShortage(requiredBytes: number, freeBytes: number): string {
  const formatMegabytes = (bytes: number): string => `${(bytes / 1e6).toFixed(1)} MB`;
  return `needs up to ${formatMegabytes(requiredBytes)}, and the disk has ${formatMegabytes(freeBytes)} free`;
}
