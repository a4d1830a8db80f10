/** Simulates a kill between two writes: from a chosen write onwards, none reaches the disk. */
import fs from 'node:fs/promises';
import { syncBuiltinESMExports } from 'node:module';

/** Runs `operation`, allowing `writeCount` writes, renames and removals. Returns whether it needed more. */
export async function runUntilKilled(writeCount, operation) {
  const originals = { writeFile: fs.writeFile, rename: fs.rename, rm: fs.rm };
  let remainingCount = writeCount;
  for (const [name, write] of Object.entries(originals))
    fs[name] = (...args) => (remainingCount-- > 0 ? write(...args) : Promise.reject(new Error('killed')));
  syncBuiltinESMExports();
  try {
    await operation();
  } catch (error) {
    if (remainingCount >= 0) throw error;
  } finally {
    Object.assign(fs, originals);
    syncBuiltinESMExports();
  }
  return remainingCount < 0;
}
