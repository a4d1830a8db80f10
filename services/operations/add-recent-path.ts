import * as z from 'zod';
import { addRecentPath } from '../documents/recent-paths.ts';
import { defineOperation } from '../protocol/operation.ts';

export default defineOperation({
  input: (paths) => z.strictObject({ path: paths.read }),
  run: ({ path }) => addRecentPath(path),
});
