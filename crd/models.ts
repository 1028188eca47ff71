import * as z from 'zod';
import { KeyRef } from './common.ts';
import { VariantName } from './fleet.ts';
import { Container } from './lab.ts';
import { requireExactlyOneOf, createNamedList, allowOnlyWith, createPatternString, withRules } from './rules.ts';

/** Request fields that the budget, the protocol or a field of `model` determines, under each server's name for them. */
const RESERVED_FIELDS: [fields: string[], advice: string][] = [
  [['model', 'models'], 'set `model.name`'],
  [
    ['max_tokens', 'max_completion_tokens', 'max_output_tokens', 'max_new_tokens', 'n_predict', 'num_predict'],
    'set `model.maxOutputTokens`',
  ],
  [['n', 'n_cmpl', 'best_of'], "the budget reserves one completion for each request. Set a judge's `votes`"],
  [['response_format', 'json_schema', 'grammar', 'guided_json', 'structured_outputs'], 'set `model.responseFormat`'],
  [['seed'], 'set `model.seed`'],
  [['temperature'], 'set `model.temperature`'],
  [['tools', 'functions', 'function_call'], "set an agent's `allow` or `deny`"],
  [['messages', 'prompt', 'truncate_prompt_tokens'], 'labfleet writes the prompt. Remove it'],
  [['stream', 'stream_options'], 'labfleet reads unstreamed replies only. Remove it'],
];

const ExtraBody = z
  .record(z.string(), z.unknown().meta({ 'x-kubernetes-preserve-unknown-fields': true }))
  .superRefine((body, context) => {
    // Gateways merge `extra_body` into the request, and servers written in Go match field names in any case.
    const paths = [
      ...Object.keys(body).map((field) => [field]),
      ...Object.keys(body.extra_body ?? {}).map((field) => ['extra_body', field]),
    ];
    for (const path of paths) {
      const hint = RESERVED_FIELDS.find(([fields]) => fields.includes(path.at(-1)!.toLowerCase()))?.[1];
      if (hint) context.addIssue({ code: 'custom', path, message: `extraBody cannot set this field: ${hint}` });
    }
  });

export const Model = z.strictObject({
  baseURL: createPatternString(
    /^https?:\/\/[^/@ ]+(\/.*)?$/,
    'expected an http or https URL without credentials',
    2048,
  ).describe('An OpenAI-compatible endpoint, up to `/chat/completions`. There is no default.'),
  name: z.string().min(1).max(256).describe("The model's name at the endpoint."),
  secretRef: KeyRef.optional().describe(
    'The API key. Without a cluster, it is read from the environment variable that `key` names.',
  ),
  price: z
    .strictObject({
      input: z.number().min(0).describe('For a million prompt tokens.'),
      output: z.number().min(0).describe('For a million completion tokens.'),
    })
    .optional()
    .describe('In the currency of `budget.money`, which needs it.'),
  maxOutputTokens: z
    .int()
    .min(1)
    .max(1_000_000)
    .optional()
    .describe('For one reply, reasoning included. Default: 8192.'),
  limitField: z
    .enum(['max_completion_tokens', 'max_tokens'])
    .optional()
    .describe('The request field for `maxOutputTokens`. Default: `max_completion_tokens`.'),
  responseFormat: z
    .enum(['json_schema', 'json_object', 'text'])
    .optional()
    .describe('How a judge is asked for JSON. The answer is checked in every case. Default: `json_schema`.'),
  temperature: z.number().min(0).max(2).optional().describe("Default: the endpoint's."),
  seed: z
    .int()
    .min(0)
    .max(1_000_000_000)
    .optional()
    .describe('The sampling seed of the first trial and vote. Each further one adds 1. Default: none is sent.'),
  extraBody: ExtraBody.optional().describe(
    'Further fields of each request, such as `reasoning_effort`. Fields that labfleet sets are rejected.',
  ),
  vision: z.boolean().optional().describe('As a judge, it is also shown top-down frames. Default: `false`.'),
});
export type Model = z.infer<typeof Model>;

export const AGENT_TOOLS = ['act', 'trigger', 'step', 'check', 'observe', 'run', 'recipes', 'finish'] as const;

const Tools = z.array(z.enum(AGENT_TOOLS)).max(AGENT_TOOLS.length);

export const Agent = z.strictObject({
  model: Model.describe('The model that plays.'),
  goal: z.string().max(16_384).optional().describe("The agent's goal. Default: to reach the scenario's ending."),
  allow: Tools.optional().describe('The tools that it has. Default: all that the genre permits.'),
  deny: Tools.optional().describe('Tools that it does not have, whatever `allow` says.'),
  historyCharacters: z
    .int()
    .min(1000)
    .max(10_000_000)
    .optional()
    .describe(
      'The maximum length of the history in a prompt. The oldest turns are omitted first. Default: 120,000, which is roughly 40,000 tokens.',
    ),
});
export type Agent = z.infer<typeof Agent>;

const Criterion = z.strictObject({
  name: VariantName.describe('The name that reports use.'),
  question: z.string().min(1).max(4096).describe('A question to which "yes" is a pass.'),
});
export type Criterion = z.infer<typeof Criterion>;

export const Judge = withRules(
  z.strictObject({
    name: VariantName.describe('The name that reports use.'),
    model: Model.optional().describe('A model that reads the record of each trial.'),
    container: Container.omit({ name: true })
      .optional()
      .describe(
        'Your own program. It reads the file `$LABFLEET_DOSSIER`, and writes its answer to `$LABFLEET_ANSWER`.',
      ),
    criteria: createNamedList(Criterion, 16)
      .min(1)
      .optional()
      .describe('All have to pass. Default: the end can be reached, decisions cost something, and it meets the brief.'),
    votes: z
      .int()
      .min(1)
      .max(15)
      .optional()
      .describe('How often the model is asked. A criterion needs a majority. Default: 1.'),
  }),
  requireExactlyOneOf('model', 'container'),
  allowOnlyWith('votes', 'model'),
);
export type Judge = z.infer<typeof Judge>;
