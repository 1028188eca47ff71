import { defineConfig } from 'vitest/config';

// The first start downloads the game and builds two images.
export default defineConfig({ test: { hookTimeout: 600_000, testTimeout: 120_000 } });
