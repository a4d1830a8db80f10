/** Serialises an operation's input for a transport that carries JSON. Byte arrays become base64. */
export function stringifyInput(input: unknown): string {
  return JSON.stringify(input, (_key, value) => (value instanceof Uint8Array ? value.toBase64() : value));
}
