/** A loopback server for one run. It serves the given routes, and nothing else. */
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { extname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { getRequestListener, type HttpBindings } from '@hono/node-server';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { type Context, Hono } from 'hono';
import { parse as parseRange } from 'range-parser';
import type { ByteSource } from '../../core/io/byte-source.ts';
import { getErrorMessage, InputError } from '../../core/io/errors.ts';
import type { CallOptions } from '../protocol/operation.ts';
import { captureOutcome } from '../protocol/outcome.ts';
import type { ResponseLine } from '../protocol/pages.ts';

/** Validates its own input. `options.signal` aborts when the page closes the connection. */
export type CallHandler = (input: unknown, options: CallOptions) => Promise<unknown>;

export interface Routes {
  /** Opens the file that a GET or HEAD of `path` reads. */
  openFile(path: string): Promise<ByteSource | undefined>;
  /** The handlers of POSTs to `api/<name>`. */
  readonly calls?: Readonly<Record<string, CallHandler>>;
}

export interface LocalServer extends AsyncDisposable {
  /** Ends with a slash. Its path is a secret token, which keeps out other pages and other users of the machine. */
  readonly url: string;
}

type NodeEnv = { Bindings: HttpBindings };

const CONTENT_TYPES: Record<string, string | undefined> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.json': 'application/json',
};
const CHUNK_BYTES = 2 ** 20;
/** Our limit. The largest request holds an 8K screenshot. */
const MAX_REQUEST_BYTES = 200 * 2 ** 20;
/** The parser's code for a header that is absent or not a range. Such a request gets the whole file. */
const MALFORMED_RANGE = 1;

/** @param ports Tried in order. 0 is any free port. */
export async function startServer(routes: Routes, ports: readonly number[]): Promise<LocalServer> {
  const prefix = `/${randomBytes(16).toString('base64url')}/`;
  const server = createServer(
    getRequestListener(createApp(routes, prefix).fetch, { overrideGlobalObjects: false }),
  );
  for (const [index, port] of ports.entries()) {
    try {
      await once(server.listen(port, '127.0.0.1'), 'listening');
      break;
    } catch (error) {
      if (index === ports.length - 1)
        throw new InputError(`cannot listen on port ${port} (${getErrorMessage(error)}); try --port 0`);
    }
  }
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${prefix}`,
    async [Symbol.asyncDispose]() {
      server.closeAllConnections();
      await server[Symbol.asyncDispose]();
    },
  };
}

function createApp({ openFile, calls = {} }: Routes, prefix: string): Hono<NodeEnv> {
  const app = new Hono<NodeEnv>();
  app.use(async (context, next) =>
    isSameOrigin(context) && context.req.path.startsWith(prefix)
      ? next()
      : context.text('Use the address that farfield printed.', 403),
  );
  for (const [name, handler] of Object.entries(calls))
    app.post(`${prefix}api/${name}`, (context) => respondToCall(context, handler));
  app.post('*', (context) => context.notFound());
  app.get('*', async (context) => {
    const source = await openFile(decodeURIComponent(new URL(context.req.url).pathname.slice(prefix.length)));
    return source ? respondWithFile(context, source) : context.notFound();
  });
  app.all('*', (context) => context.body(null, 405, { allow: 'GET, HEAD, POST' }));
  return app.onError((error, context) => context.text(getErrorMessage(error), 500));
}

/** The Host check stops DNS rebinding, by which another site's page resolves its own name to loopback. */
function isSameOrigin({ env }: Context<NodeEnv>): boolean {
  const {
    headers: { host, origin },
    socket,
  } = env.incoming;
  const isOwnHost = ['127.0.0.1', 'localhost'].some(
    (name) => host === new URL(`http://${name}:${socket.localPort}`).host,
  );
  return isOwnHost && (origin === undefined || origin === `http://${host}`);
}

async function respondToCall(context: Context<NodeEnv>, handler: CallHandler): Promise<Response> {
  const isWithinLimit = Number(context.req.header('content-length')) <= MAX_REQUEST_BYTES;
  const input = isWithinLimit ? await context.req.json().catch(() => undefined) : undefined;
  if (input === undefined)
    return context.text(`The request body must be JSON of at most ${MAX_REQUEST_BYTES} bytes.`, 400);
  const connection = new AbortController();
  const { signal } = connection;
  context.env.outgoing.on('close', () => connection.abort());
  const body = new ReadableStream<Uint8Array>({
    async start(controller) {
      const send = (line: ResponseLine): void => {
        if (!signal.aborted) controller.enqueue(Buffer.from(`${JSON.stringify(line)}\n`));
      };
      send(await captureOutcome(() => handler(input, { signal, onEvent: (event) => send({ event }) })));
      if (!signal.aborted) controller.close();
    },
    cancel: () => connection.abort(),
  });
  return context.body(body, 200, { 'content-type': 'application/x-ndjson' });
}

async function respondWithFile(context: Context<NodeEnv>, source: ByteSource): Promise<Response> {
  const { size } = source;
  const { code, ranges } = parseRange(size, context.req.header('range') ?? '');
  if (ranges.length === 0 && code !== MALFORMED_RANGE)
    return context.body(null, 416, { 'content-range': `bytes */${size}` });
  const range = ranges.length === 1 ? ranges[0] : undefined;
  const [start, end] = range ? [range.start, range.end + 1] : [0, size];
  // Written straight to Node's response: web streams would add a cost to each of the thousands of tile reads.
  const response = context.env.outgoing.writeHead(range ? 206 : 200, {
    'content-type': CONTENT_TYPES[extname(source.name)] ?? 'application/octet-stream',
    'content-length': end - start,
    'accept-ranges': 'bytes',
    'cache-control': 'no-store',
    'referrer-policy': 'no-referrer',
    'x-content-type-options': 'nosniff',
    ...(range && { 'content-range': `bytes ${start}-${end - 1}/${size}` }),
  });
  async function* readChunks(): AsyncGenerator<Uint8Array> {
    for (let offset = start; offset < end; offset += CHUNK_BYTES)
      yield await source.read(offset, Math.min(CHUNK_BYTES, end - offset));
  }
  // A failed read destroys the connection, which is the only way to report it after the headers.
  await pipeline(context.req.method === 'HEAD' ? [] : readChunks(), response).catch(() => {});
  return RESPONSE_ALREADY_SENT;
}
