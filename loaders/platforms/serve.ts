/** The calls that every platform's workers answer. A worker decodes tiles, composes them, or holds one world. */
import { decoderService } from '../vtex/decoder-service.ts';
import { type Call, connect, type Port, type Service } from '../workers/channel.ts';
import { type ComposerHost, createComposerService } from '../workers/composer-service.ts';
import type { WorldHost, WorldRequest } from '../world/world-service.ts';

/** @param platformService Calls that only this platform's workers have. */
export function serveWorkerCalls(port: Port, platformService: Service = {}): void {
  const service: Service = {
    ...decoderService,
    ...createComposerService(() => callHost as Call<ComposerHost>),
    ...platformService,

    /** Adds the world's calls. Their module is imported on demand, so that a tile worker starts quickly. */
    async openWorld(request: WorldRequest, signal) {
      const { openWorldService } = await import('../world/world-service.ts');
      const { metadata, calls } = await openWorldService(request, callHost as Call<WorldHost>, signal);
      Object.assign(service, calls);
      return metadata;
    },
  };
  const callHost: Call<WorldHost & ComposerHost> = connect(port, service);
}
