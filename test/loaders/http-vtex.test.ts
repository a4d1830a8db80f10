import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { listWindowTiles } from '../../core/streaming/clipmap/tiles.ts';
import { createHttpSource, READ_TIMEOUT_MILLISECONDS } from '../../loaders/io/http-file.ts';
import { VtexTileLoader } from '../../loaders/vtex/vtex-tile-loader.ts';
import { runFarfield } from '../support/command.ts';
import { createMemoryDirectory } from '../support/files.ts';
import { createImageStore, NESTED_WINDOWS } from '../support/stores.ts';

const LAYOUT = { order: 'row', border: 0 };
const FILES = await createImageStore(NESTED_WINDOWS);
const ADDRESSES = listWindowTiles(4, NESTED_WINDOWS[4]);
const memoryLoader = await VtexTileLoader.open(createMemoryDirectory(FILES), LAYOUT);
const TILES = await Promise.all(ADDRESSES.map((address) => memoryLoader.readTile(address)));
memoryLoader[Symbol.dispose]();

/** `state.intercept` may handle a range request for level 4. It receives the correct response and the request's index. */
async function startTileServer(t) {
  const state = { readCount: 0, intercept: undefined };
  const server = createServer(({ url, method, headers }, response) => {
    const file = FILES.get(url.slice(1));
    if (!file || method === 'HEAD')
      return response.writeHead(file ? 200 : 404, { 'content-length': file?.length ?? 0 }).end();
    const [firstByte, lastByte] = headers.range.match(/\d+/g).map(Number);
    const reply = {
      head: { 'content-range': `bytes ${firstByte}-${lastByte}/${file.length}` },
      body: file.slice(firstByte, lastByte + 1),
      file,
    };
    if (url.endsWith('4') && state.intercept?.(response, reply, state.readCount++)) return undefined;
    return response.writeHead(206, reply.head).end(reply.body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  return Object.assign(state, { url: `http://127.0.0.1:${server.address().port}` });
}

async function openLoader(t, intercept) {
  const server = await startTileServer(t);
  const loader = await VtexTileLoader.open(server.url, LAYOUT);
  t.after(() => loader[Symbol.dispose]());
  return { loader, server: Object.assign(server, { intercept }) };
}

const FAILURE_MODES = {
  'a dropped connection': [(response) => response.destroy(), /request failed after 3 attempts/],
  'an interrupted response': [
    (response, { head, body }) =>
      response.writeHead(206, head).write(body.subarray(0, 99), () => response.destroy()) || true,
    /request failed after 3 attempts/,
  ],
  'a short response': [
    (response, { head, body }) => response.writeHead(206, head).end(body.subarray(1)),
    /the server sent \d+ of \d+ bytes/,
  ],
  'an oversized response': [
    (response, { head, file }) => response.writeHead(206, head).end(file),
    /sent more than/,
  ],
  'a wrong range': [
    (response, { body }) => response.writeHead(206, { 'content-range': 'bytes 1-9/99' }).end(body),
    /sent "bytes 1-9\/99"/,
  ],
  'a busy server': [(response) => response.writeHead(503).end(), /answered 503/],
  'a corrupt response': [
    (response, { head, body }) => response.writeHead(206, head).end(body.with(500, body[500] ^ 1)),
    /static\.vtex4: tile \d+ .*(LZMA|CRC)/,
  ],
};

for (const [name, [sendBadResponse, message]] of Object.entries(FAILURE_MODES)) {
  test(`${name} is retried, and fails with a clear error if it persists`, async (t) => {
    const { loader, server } = await openLoader(
      t,
      (response, reply, index) => index < 2 && sendBadResponse(response, reply),
    );
    assert.deepEqual([await loader.readTile(ADDRESSES[0]), server.readCount], [TILES[0], 3]);
    server.intercept = sendBadResponse;
    await assert.rejects(loader.readTile(ADDRESSES[1]), message);
    assert.ok(server.readCount <= 7, `${server.readCount} reads`);
  });
}

test('neighbouring tiles come in one request, however slowly', async (t) => {
  const { loader, server } = await openLoader(t, async (response, { head, body }) => {
    response.writeHead(206, head);
    for (let offset = 0; offset < body.length; offset += 2000)
      await new Promise((sent) => response.write(body.subarray(offset, offset + 2000), sent));
    response.end();
  });
  assert.deepEqual(
    [await Promise.all(ADDRESSES.map((address) => loader.readTile(address))), server.readCount],
    [TILES, 1],
  );
});

test('a request is aborted once all of its tile reads are cancelled, and not before', async (t) => {
  const arrived = Promise.withResolvers();
  const { loader } = await openLoader(t, (response) => arrived.resolve(response) ?? true);
  const controllers = [new AbortController(), new AbortController()];
  const reads = Promise.allSettled(
    controllers.map(({ signal }, index) => loader.readTile(ADDRESSES[index], signal)),
  );
  const response = await arrived.promise;
  controllers[0].abort();
  await loader.readTile({ level: 6, x: 4, y: 2 });
  assert.equal(response.closed, false);
  controllers[1].abort();
  await once(response, 'close');
  assert.deepEqual(
    (await reads).map(({ reason }) => reason.name),
    ['AbortError', 'AbortError'],
  );
});

test('a server that never responds times out with a clear error', async (t) => {
  t.mock.method(
    globalThis,
    'fetch',
    (_, { signal }) => new Promise((_, fail) => signal.addEventListener('abort', () => fail(signal.reason))),
  );
  t.mock.timers.enable({ apis: ['setTimeout'] });
  let errorMessage = '';
  createHttpSource({ url: 'http://127.0.0.1/none', name: 'none' }, 9)
    .read(0, 1)
    .catch(({ message }) => {
      errorMessage = message;
    });
  for (let tick = 0; tick < 20 && !errorMessage; tick++) {
    t.mock.timers.tick(READ_TIMEOUT_MILLISECONDS);
    await setImmediate();
  }
  assert.equal(errorMessage, 'none: request failed after 3 attempts (read timed out after 15000 ms)');
});

test('a server that ignores Range is rejected before its file is downloaded', async () => {
  let sent = 0;
  await using server = createServer(({ url, method }, response) => {
    const file = FILES.get(url.slice(1));
    if (!file || url.endsWith('idx'))
      return response
        .writeHead(file ? 200 : 404, { 'content-length': file?.length ?? 0, connection: 'close' })
        .end(file);
    response.writeHead(200, { 'content-length': 9e9, connection: 'close' });
    const writeNextChunk = () => {
      sent += 2 ** 16;
      if (!response.closed) response.write(new Uint8Array(2 ** 16), (error) => error || writeNextChunk());
    };
    return method === 'HEAD' ? response.end() : writeNextChunk();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { status, stderr } = await runFarfield([
    'vtex',
    'verify',
    `http://127.0.0.1:${server.address().port}`,
  ]);
  assert.match(stderr, /static\.vtex0: the server ignores Range requests/);
  assert.ok(status === 2 && sent < 1e8, `status ${status} after ${sent} bytes`);
});

test('verify reads a URL, and does not report a corrupt response as a broken tile', async (t) => {
  const server = await startTileServer(t);
  server.intercept = (response, reply, index) =>
    index === 1 && FAILURE_MODES['a corrupt response'][0](response, reply);
  const { checked, broken } = (await runFarfield(['vtex', 'verify', server.url, '--json'])).json();
  assert.deepEqual([checked, broken, server.readCount], [30, [], 3]);
});
