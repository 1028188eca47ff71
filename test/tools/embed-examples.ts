// The installed CLI and the harness have no manifests/ directory, so the examples are embedded in the recipes.
import { readdir, readFile, writeFile } from 'node:fs/promises';

const EXAMPLES_DIRECTORY = 'manifests/examples';

const files = (await readdir(EXAMPLES_DIRECTORY)).filter((file) => file.endsWith('.yaml')).toSorted();
const examples = await Promise.all(
  files.map(
    async (file) => [file.replace(/\.yaml$/, ''), await readFile(`${EXAMPLES_DIRECTORY}/${file}`, 'utf8')] as const,
  ),
);
await writeFile(
  'controller/recipes/examples.generated.json',
  `${JSON.stringify(Object.fromEntries(examples), undefined, 2)}\n`,
);
