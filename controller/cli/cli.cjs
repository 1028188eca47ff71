#!/usr/bin/env node
// Uses only syntax that old Node versions can parse, so that they reach the version check.
const [major, minor] = process.versions.node.split('.').map(Number);
if (major * 1000 + minor < 24_004) {
  console.error(`labfleet needs Node 24.4 or later, and this is Node ${process.versions.node}.`);
  process.exit(2);
}
require('node:module').enableCompileCache();
require('./cli/main.cjs');
