import * as z from 'zod';
import { readRecentPaths } from '../documents/recent-paths.ts';
import { defineOperation } from '../protocol/operation.ts';

/** Lists the terrains that the user opened last, the most recent first. */
export default defineOperation({
  input: () => z.strictObject({}),
  async run(_, { markOpened }) {
    const recentPaths = await readRecentPaths();
    markOpened(recentPaths);
    return recentPaths;
  },
});
