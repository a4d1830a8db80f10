/** The build bundles the named module and exports its code as text. Inside that bundle, the export is `undefined`. */
declare module 'inline-worker:*' {
  const source: string | undefined;
  export default source;
}
