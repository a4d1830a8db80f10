import type { Port } from '../../workers/channel.ts';

export function wrapMessagePort(port: MessagePort): Port {
  return {
    post: (message, transfer) => port.postMessage(message, transfer),
    listen(onMessage) {
      port.onmessage = ({ data }) => onMessage(data);
    },
  };
}
