import { serveWorkerCalls } from '../serve.ts';
import { wrapMessagePort } from './message-port.ts';

addEventListener('message', ({ ports }) => serveWorkerCalls(wrapMessagePort(ports[0])), { once: true });
postMessage('started');
