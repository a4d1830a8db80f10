import { readFile } from 'node:fs/promises';
import { type Plugin, transform } from 'esbuild';

/**
 * Bundling turns a module's constants into variables, which an engine can no longer fold into the code, and tiles
 * then decode a tenth slower. Inside a function they stay constants, so the codecs are wrapped in one.
 */
export const keepConstants: Plugin = {
  name: 'keep-constants',
  setup({ onLoad }) {
    onLoad(
      {
        filter:
          /[\\/](codecs[\\/](lzma|bc7[\w-]*|s3tc|line-fit|block-\w+)|vtex[\\/]tile|compare[\\/](flip[\w-]*|line-filters))\.ts$/,
      },
      async ({ path }) => {
        const { code } = await transform(await readFile(path, 'utf8'), { loader: 'ts', format: 'esm' });
        const [, imports, body, exports] =
          /^((?:import [^;]*;\n)*)(.*)^export (\{[^}]*\});/ms.exec(code) ?? [];
        return {
          contents: `${imports}export const ${exports} = /* @__PURE__ */ (() => {\n${body}return ${exports};\n})();`,
        };
      },
    );
  },
};
