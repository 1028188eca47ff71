import { createTerminalError } from '../../../util/failure.ts';
import { TOPICS } from '../../../recipes/recipes.ts';
import { EXAMPLES } from '../../../recipes/examples.ts';
import { formatTable } from '../../table.ts';
import type { Handler } from '../../subcommand.ts';

/** A starter is both a topic and an example. The CLI prints only its manifest, which can be saved and applied. */
const RECIPES = [
  ...TOPICS.filter((topic) => !EXAMPLES.some(({ name }) => name === topic.name)).map((topic) => ({
    kind: 'topic',
    ...topic,
  })),
  ...EXAMPLES.map(({ manifest, ...example }) => ({ kind: 'example', ...example, text: manifest })),
];

export const handleRecipes: Handler<object> = async (terminal, _options, [recipeName]) => {
  if (recipeName === undefined) {
    const index = RECIPES.map(({ text: _text, ...entry }) => entry);
    const rows = index.map(({ name, kind, summary }) => [name, kind, summary]);
    const hint = 'Print one with `labfleet recipes NAME`. An example is a manifest that you can save and apply.';
    return terminal.print(index, () => `${formatTable([['NAME', 'KIND', 'SUMMARY'], ...rows])}\n\n${hint}`);
  }
  const recipe = RECIPES.find(({ name }) => name === recipeName);
  if (!recipe)
    throw createTerminalError(
      'NotFound',
      `Unknown recipe "${recipeName}". Available recipes: ${RECIPES.map(({ name }) => name).join(', ')}.`,
    );
  terminal.print(recipe, () => recipe.text.trimEnd());
};
