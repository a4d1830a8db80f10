import { spawn } from 'node:child_process';
import type { Thread } from '../../loaders/workers/thread.ts';
import { stringifyInput } from '../protocol/json.ts';
import type { OperationRunner } from './client.ts';
import { findNode } from './find-node.ts';
import { RemoteRunner } from './remote-runner.ts';

/** How much of the end of a crashed child's standard error is reported. */
const MAX_STDERR_LENGTH = 2000;

/** Runs operations in one child process on the user's Node.js. It starts on first use, and again after a crash. */
export class ProcessRunner implements Disposable {
  readonly #workerPath: string;
  readonly #lifetime = new AbortController();
  #remote: RemoteRunner | undefined;

  /** @param workerPath The path of `operation-worker.js`. */
  constructor(workerPath: string) {
    this.#workerPath = workerPath;
  }

  readonly run: OperationRunner = async (name, input, options) =>
    (await this.#connect()).run(name, JSON.parse(stringifyInput(input)), options);

  [Symbol.dispose](): void {
    this.#lifetime.abort();
    this.#remote?.[Symbol.dispose]();
  }

  async #connect(): Promise<RemoteRunner> {
    if (this.#remote?.isStopped === false) return this.#remote;
    const env = await findNode();
    this.#lifetime.signal.throwIfAborted();
    // A concurrent call may have started the child during the search.
    if (!this.#remote || this.#remote.isStopped)
      this.#remote = new RemoteRunner((onCrash) => this.#spawn(env, onCrash));
    return this.#remote;
  }

  #spawn(env: NodeJS.ProcessEnv, onCrash: (error: unknown) => void): Thread {
    // Messages stay in the default JSON, because V8's own format can differ between the two versions of Node.
    const child = spawn('node', [this.#workerPath], {
      env,
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
      windowsHide: true,
    });
    let stderr = '';
    child.stderr?.on('data', (chunk) => {
      stderr = `${stderr}${chunk}`.slice(-MAX_STDERR_LENGTH);
    });
    child.on('error', onCrash);
    child.on('close', (code, signal) =>
      onCrash(
        new Error(`the Node.js child process exited with ${signal ?? `code ${code}`}\n${stderr}`.trim()),
      ),
    );
    return {
      port: {
        post: (message) => child.send(message as object),
        listen: (onMessage) => child.on('message', onMessage),
      },
      terminate() {
        if (child.connected) child.disconnect();
      },
    };
  }
}
