import tailwind from '@tailwindcss/vite';
import { defineConfig } from 'vite';
import { formats } from '../core/formats/index.ts';
import { pipes } from '../core/templates/pipes/index.ts';
import { signatureOf } from '../core/templates/pipes/pipe.ts';
import { metaFields } from '../core/templates/roots.ts';

export default defineConfig({
  plugins: [tailwind()],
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
      // A constant from core must not bring along the schemas and providers that stand beside it.
      treeshake: {
        manualPureFunctions: ['z'],
        moduleSideEffects: [{ test: /\/node_modules\/zod\/|^(?!.*\/node_modules\/).*\/core\//, sideEffects: false }],
      },
    },
  },
});
