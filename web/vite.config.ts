import { fileURLToPath } from "node:url";
import { defineConfig } from "vite";

export default defineConfig({
  root: "page",
  // The page works from any folder of any server.
  base: "./",
  resolve: { alias: { ninepin: fileURLToPath(new URL("package/src/index.ts", import.meta.url)) } },
  build: {
    emptyOutDir: true,
    license: { fileName: "licences.txt" },
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 1000,
  },
});
