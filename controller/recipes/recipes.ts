import { buildStarterTopic } from './examples.ts';
import { CONDITIONS, PLAY, STEPS } from './playing.ts';
import { SCRIPTS } from './scripts.ts';
import { WRONG_TO_RIGHT } from './wrong-to-right.ts';

export interface Topic {
  name: string;
  summary: string;
  /** Markdown. */
  text: string;
}

/**
 * Documentation that agents and authors read on demand. An agent can read every topic, so no topic describes judging.
 */
export const TOPICS: Topic[] = [
  { name: 'play', summary: 'Player actions, ticks, observing, and the tools of an agent.', text: PLAY },
  { name: 'conditions', summary: 'How to ask the game a yes-or-no question.', text: CONDITIONS },
  { name: 'steps', summary: 'A scenario written as a list of steps.', text: STEPS },
  { name: 'scripts', summary: 'A scenario written in TypeScript.', text: SCRIPTS },
  {
    name: 'starter-test',
    summary: 'A manifest that checks a data pack with commands.',
    text: buildStarterTopic('test'),
  },
  { name: 'starter-sandbox', summary: 'A manifest for play that has no end.', text: buildStarterTopic('sandbox') },
  { name: 'starter-game', summary: 'A manifest for a game that is won and lost.', text: buildStarterTopic('game') },
  { name: 'wrong-to-right', summary: 'What is often written for 26.2, and what works.', text: WRONG_TO_RIGHT },
];
