import { readFileSync } from 'node:fs';
import { parseSync, Visitor } from 'oxc-parser';
import { describe, expect, it } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { DEFINITIONS } from '../../crd/kinds.ts';
import { AGENT_TOOLS } from '../../crd/models.ts';
import { PLAYER_ACTION } from '../../crd/play-rules.ts';
import { PlaytestSpec } from '../../crd/playtest.ts';
import { API_VERSION, type Draft } from '../../crd/resource.ts';
import { GameCondition, Observation, Step } from '../../crd/steps.ts';
import { TOPICS } from './recipes.ts';
import { assertValidScript } from '../scripting/script-check.ts';

const scenario = readFileSync(new URL('../harness/drivers/script/scenario.ts', import.meta.url), 'utf8');

const getTopicText = (topic: string) => TOPICS.find(({ name }) => name === topic)!.text;
const listCaptures = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, captured]) => captured!);
const getCodeBlock = (topic: string) => listCaptures(getTopicText(topic), /^```\w+\n(.*?)^```/gms)[0]!;

/** Returns the code spans in column `index` of the table under `heading`. */
function listColumnCode(topic: string, heading: string, index: number): string[] {
  const section = getTopicText(topic).split(`## ${heading}\n`)[1]!.split('\n## ')[0]!;
  const rows = section.split('\n').filter((line) => line.startsWith('| `'));
  return rows.flatMap((row) => listCaptures(row.split('|')[index + 1]!, /`([^`]+)`/g));
}

function listInterfaceMembers(name: string): string[] {
  const members: string[] = [];
  new Visitor({
    TSInterfaceDeclaration({ id, body }) {
      if (id.name !== name) return;
      members.push(
        ...body.body.map((member) => ('key' in member ? scenario.slice(member.key.start, member.key.end) : '?')),
      );
    },
  }).visit(parseSync('scenario.ts', scenario).program);
  return members;
}

describe('the recipes', () => {
  it.each([
    ['play', 'Tools', AGENT_TOOLS],
    ['play', 'Player actions', listCaptures(PLAYER_ACTION.source, /^\^\(([^)]+)\)/g)[0]!.split('|')],
    ['play', 'Observations', Object.keys(Observation.shape)],
    ['steps', 'Fields', Object.keys(Step.shape)],
    ['scripts', 'The game', listInterfaceMembers('Game')],
    ['scripts', 'Options of game.run', listInterfaceMembers('RunOptions')],
    ['scripts', 'A player', listInterfaceMembers('Player')],
  ])('list in topic %s, under %s, exactly the names that exist', (topic, heading, expected) => {
    expect(new Set(listColumnCode(topic, heading, 0))).toEqual(new Set(expected));
  });

  it('cover every kind of step and observation in the script API', () => {
    const options = [...listInterfaceMembers('RunOptions'), 'ticks', 'player', 'observe', 'among'];
    const kinds = Object.keys({ ...Step.shape, ...Observation.shape }).filter((field) => !options.includes(field));
    expect([...listInterfaceMembers('Game'), ...listInterfaceMembers('Player')]).toEqual(expect.arrayContaining(kinds));
  });

  it.each([
    ['play', 'Player actions', 1, (text: string) => Step.safeParse({ do: text })],
    ['play', 'Observations', 1, (text: string) => Observation.safeParse(parse(text))],
    ['steps', 'Fields', 1, (text: string) => Step.safeParse(parse(text))],
    ['conditions', 'Examples', 0, (text: string) => GameCondition.safeParse(text)],
  ])('have valid examples in %s, under %s', (topic, heading, index, parseExample) => {
    const examples = listColumnCode(topic, heading, index);
    expect(examples).not.toEqual([]);
    expect(examples.filter((example) => !parseExample(example).success)).toEqual([]);
  });

  it('have a starter for each genre, and refer only to topics that exist', () => {
    const names = TOPICS.map(({ name }) => name);
    const starters = PlaytestSpec.shape.genre.options.map((genre) => `starter-${genre}`);
    expect(names.filter((name) => name.startsWith('starter-'))).toEqual(starters);
    expect(names).toEqual(
      expect.arrayContaining(TOPICS.flatMap(({ text }) => listCaptures(text, /the topic ([\w-]+)/g))),
    );
  });

  it.each(PlaytestSpec.shape.genre.options)('have a valid starter for genre %s', (genre) => {
    const documents = parseAllDocuments(getCodeBlock(`starter-${genre}`), { version: '1.1' });
    expect(documents.flatMap(({ errors }) => errors)).toEqual([]);
    const [fleet, playtest] = documents.map((document) => document.toJS() as Draft) as [Draft, Draft];
    for (const { kind, spec } of [fleet, playtest])
      expect(DEFINITIONS[kind].spec.safeParse(spec).error).toBeUndefined();
    expect(fleet).toMatchObject({ apiVersion: API_VERSION, kind: 'LabFleet' });
    expect(playtest).toMatchObject({ apiVersion: API_VERSION, spec: { genre, fleet: fleet.metadata.name } });
  });

  it('show a script that passes the check', async () => {
    await expect(assertValidScript('scripts', getCodeBlock('scripts'), scenario)).resolves.toBeUndefined();
  });
});
