declare module 'gif.js.optimized/dist/gif.worker.js' {
  const source: string;
  export default source;
}
