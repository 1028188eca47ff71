import { expect, it } from 'vitest';
import { assertPackagesDeclared, findUndeclaredPackages } from './dependencies.ts';

const metafile = {
  inputs: {
    'controller/main.ts': {
      imports: [{ path: 'node_modules/zod/index.js' }, { path: 'node_modules/vitest/index.js' }],
    },
    'node_modules/zod/index.js': { imports: [{ path: 'node_modules/transitive/index.js' }] },
  },
  outputs: { 'dist/lib.cjs': { entryPoint: 'node_modules/@scope/library/dist/index.js' } },
};

it('finds undeclared direct imports and entry points, and ignores transitive packages', () => {
  expect(findUndeclaredPackages(metafile, ['zod'])).toEqual(['@scope/library', 'vitest']);
});

it('fails for a bundled package that is only in devDependencies', () => {
  expect(() => assertPackagesDeclared(metafile)).toThrow('npm install --save-prod @scope/library vitest');
});
