/** The page that `farfield render` and `compare` drive. */
import { captureReply } from '../../../loaders/io/reply.ts';
import type { ShotPage } from '../../../services/protocol/pages.ts';
import { ShotRenderer } from './shot-renderer.ts';

let renderer: ShotRenderer | undefined;

Object.assign(globalThis, {
  callShot: (name: keyof ShotPage, args: unknown[]) =>
    captureReply(async () => {
      // The first call is `show`. The other views encode data, and antialiasing would blend distinct values.
      renderer ??= new ShotRenderer((args as Parameters<ShotPage['show']>)[1].view === 'lit');
      return Reflect.apply(renderer[name], renderer, args);
    }),
});
