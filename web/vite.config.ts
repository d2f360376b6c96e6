import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  // src/api/http/console.rs adapts these relative links to each page, and fills in the nonce.
  base: "./",
  html: { cspNonce: "__NONCE__" },
  build: {
    // The first with `light-dark()`. Rewritten for older ones, it would not follow the theme's switch.
    cssTarget: ["chrome123", "firefox124", "safari17.5"],
    chunkSizeWarningLimit: 800,
    reportCompressedSize: false,
  },
  server: { proxy: { "^/(v1|oauth)/": process.env.API_URL ?? "http://127.0.0.1:8080" } },
});
