import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { PAGES, readProse } from '../support/docs.ts';
import { ROOT } from '../support/programs.ts';

/** Returns the anchor that GitHub generates for each heading of `page`. */
const listAnchors = (page: string) =>
  [...readProse(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title!
      .toLowerCase()
      .replaceAll(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

function isValidLink(page: string, link: string) {
  const [path, anchor] = link.split('#');
  const target = path ? join(dirname(page), path) : page;
  return existsSync(join(ROOT, target)) && (!anchor || listAnchors(target).includes(anchor));
}

it.each(PAGES)('resolves every relative link and anchor in %s', (page) => {
  const links = [...readProse(page).matchAll(/\]\((?!\w+:)([^)]+)\)/g)].map(([, link]) => link!);
  expect(links.filter((link) => !isValidLink(page, link))).toEqual([]);
});
