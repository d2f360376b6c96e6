import { existsSync } from "node:fs";
import path from "node:path";

import { defineConfig } from "@playwright/test";

const folders = process.env.PATH.split(path.delimiter);
// The headless shell is the same engine without a window's own interface, which is slow to start.
const onPath = ["chromium-headless-shell", "chromium"]
  .flatMap((name) => folders.map((it) => path.join(it, name)))
  .find(existsSync);

export default defineConfig({
  testDir: "tests",
  projects: [
    { name: "console", testIgnore: "keycloak*.spec.js" },
    // It is there once `scripts/bed.sh keycloak` has run. To ask for it before is an error.
    ...(process.env.BED_KEYCLOAK_URL ? [{ name: "keycloak", testMatch: "keycloak*.spec.js" }] : []),
  ],
  reporter: "list",
  forbidOnly: Boolean(process.env.CI),
  fullyParallel: true,
  workers: 2,
  // Generous, since only a failure waits for these.
  timeout: 240_000,
  expect: { timeout: 40_000 },
  use: {
    viewport: { width: 1360, height: 900 },
    reducedMotion: "reduce",
    actionTimeout: 40_000,
    screenshot: "only-on-failure",
    launchOptions: {
      executablePath: process.env.CHROMIUM ?? onPath,
      args: [
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      ],
    },
  },
});
