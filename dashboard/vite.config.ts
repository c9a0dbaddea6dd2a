import tailwind from '@tailwindcss/vite';
import { defineConfig, parseAst, type Plugin } from 'vite';
import { formats } from '../core/formats/index.ts';
import { pipes } from '../core/templates/pipes/index.ts';
import { signatureOf } from '../core/templates/pipes/pipe.ts';
import { metaFields } from '../core/templates/roots.ts';

/** Core is pure, which a bundler cannot see. Told so, it leaves out the schemas and providers beside a constant. */
const pureCore: Plugin = {
  name: 'pure-core',
  enforce: 'post',
  transform: {
    filter: { id: { include: /\/core\/.*\.ts$/, exclude: /\/node_modules\// } },
    handler(code) {
      const values = parseAst(code)
        .body.map((statement) => (statement.type === 'ExportNamedDeclaration' ? statement.declaration : statement))
        .flatMap((statement) => (statement?.type === 'VariableDeclaration' ? statement.declarations : []))
        .flatMap(({ init }) => (init && !/Literal$|FunctionExpression$/.test(init.type) ? init : []));
      const marked = values.reduceRight(
        (text, { start, end }) =>
          `${text.slice(0, start)}/* @__PURE__ */ (() => (${text.slice(start, end)}))()${text.slice(end)}`,
        code,
      );
      return { code: marked, map: null, moduleSideEffects: false };
    },
  },
};

export default defineConfig({
  plugins: [tailwind(), pureCore],
  resolve: { tsconfigPaths: true },
  // What the pages need to know of core's registries, without the code in them. Declared in src/registries.d.ts.
  define: {
    PIPES: [...pipes].map(([name, pipe]) => ({ name, signature: signatureOf(name, pipe), about: pipe.description })),
    META_FIELDS: metaFields,
    FORMATS: Object.fromEntries(Object.entries(formats).map(([name, { title, chat }]) => [name, { title, chat }])),
  },
  server: { proxy: { '/api': { target: 'http://127.0.0.1:8787' } } },
  build: {
    // The content security policy allows no data: URLs.
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 800,
    rolldownOptions: {
      // React's "use client" means nothing without a server that renders.
      onLog(level, log, handle) {
        if (log.code !== 'MODULE_LEVEL_DIRECTIVE') handle(level, log);
      },
    },
  },
});
