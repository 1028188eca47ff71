import { type Context, Hono } from 'hono';
import * as z from 'zod';
import type { AttemptId } from '../protocol/play-plan.ts';
import type { Selection } from '../queries/history.ts';
import { readAuditedCommands, readLogPage } from '../queries/lab-history.ts';
import { loadPlayDetails } from '../queries/trial.ts';
import { createTerminalError } from '../util/failure.ts';
import { limitStreamSize } from '../util/files.ts';
import { readJsonBody } from '../util/http-errors.ts';
import type { NamespaceScope, NamespaceScopes } from './namespaces.ts';
import { PLAYTEST_ACTIONS } from './playtest-controls.ts';
import { loadLab, runLabCommand } from './views/lab.ts';
import { loadDeletedPlaytests, loadOverview } from './views/overview.ts';
import { loadAttemptRows, loadOutdatedReason, loadPlaytest } from './views/playtest.ts';
import { loadComparisonView, loadResults } from './views/results.ts';
import { loadTrial, loadTrialPage, TRIAL_FILTERS } from './views/trials.ts';

const MAX_BODY_BYTES = 64 * 1024;

/** A name or a UID is a segment of a stream name and of an API path. */
const Segment = z.string().regex(/^[\w][\w.-]{0,252}$/, 'expected a name of letters, digits, ".", "_" and "-"');
const Index = z.coerce.number().int().min(0);
const Ordinal = Index.min(1);
const Search = z.string().max(1000).optional();

const Namespace = z.object({ namespace: Segment });
const Named = z.object({ name: Segment, uid: Segment });
const SelectionInput = Named.partial({ uid: true }).extend({ number: Ordinal.optional() });
const AttemptInput = Named.extend({ ...Namespace.shape, attempt: Ordinal });
const TrialInput = AttemptInput.extend({ variant: z.string().max(253), trial: Ordinal });
const RunInput = Named.extend({ run: Ordinal });

const toAttemptId = ({ namespace, name, uid, attempt }: z.infer<typeof AttemptInput>): AttemptId => ({
  playtest: { namespace, name, uid },
  attempt,
});

function parseInput<Input>(schema: z.ZodType<Input>, value: unknown): Input {
  const { data, error } = schema.safeParse(value);
  if (error) throw createTerminalError('BadRequest', z.prettifyError(error));
  return data;
}

/** Returns the query parameters and the JSON body. The path parameters take precedence. */
async function readRequestValues({ req }: Context): Promise<object> {
  const { body } = req.raw;
  const fields = body && (await readJsonBody(limitStreamSize(body, MAX_BODY_BYTES, 'The request body')));
  return { ...req.query(), ...(fields as object), ...req.param() };
}

/** The JSON API of the dashboard. Each route returns a view from `views/`, whose types `ui/` imports. */
export function createApi(scopes: NamespaceScopes): Hono {
  const api = new Hono();
  const addRoute = <Input>(
    route: `${'GET' | 'POST'} /${string}`,
    schema: z.ZodType<Input>,
    handle: (scope: NamespaceScope, input: Input, signal: AbortSignal) => Promise<unknown>,
  ): void => {
    const [method, path] = route.split(' ') as [string, string];
    api.on(method, `/namespaces/:namespace${path}`, async (context) => {
      const values = await readRequestValues(context);
      const input = parseInput(schema, values);
      const scope = await scopes.getScope(parseInput(Namespace, values).namespace);
      return Response.json((await handle(scope, input, context.req.raw.signal)) ?? {});
    });
  };

  api.get('/session', async () => Response.json(await scopes.loadSession()));
  addRoute('GET /overview', Namespace, loadOverview);
  addRoute('GET /deleted-playtests', z.object({ search: Search }), (scope, { search }) =>
    loadDeletedPlaytests(scope, search),
  );

  addRoute<Selection>('GET /playtests/:name', SelectionInput, loadPlaytest);
  addRoute('GET /playtests/:name/:uid/attempts', Named, loadAttemptRows);

  const attemptPath = '/playtests/:name/:uid/attempts/:attempt';
  addRoute(
    `POST ${attemptPath}/actions`,
    AttemptInput.extend({ action: z.enum(PLAYTEST_ACTIONS) }),
    ({ controls }, input) => controls.performAction(toAttemptId(input), input.action),
  );
  addRoute(`GET ${attemptPath}/outdated-reason`, AttemptInput, (scope, input) =>
    loadOutdatedReason(scope, toAttemptId(input)),
  );
  addRoute(`GET ${attemptPath}/results`, AttemptInput, (scope, input) => loadResults(scope, toAttemptId(input)));
  addRoute(
    `GET ${attemptPath}/comparison`,
    AttemptInput.extend({ reference: z.string().optional(), baseline: Ordinal.optional() }),
    (scope, { reference, baseline, ...input }) =>
      loadComparisonView(scope, toAttemptId(input), { reference, baseline }),
  );
  addRoute(
    `GET ${attemptPath}/trials`,
    AttemptInput.extend({ page: Ordinal.default(1), filter: z.enum(TRIAL_FILTERS).default('all') }),
    (scope, input) => loadTrialPage(scope, toAttemptId(input), input),
  );
  addRoute(`GET ${attemptPath}/trials/:variant/:trial`, TrialInput, (scope, input) =>
    loadTrial(scope, toAttemptId(input), input),
  );
  addRoute(
    `GET ${attemptPath}/trials/:variant/:trial/plays/:playIndex`,
    TrialInput.extend({ playIndex: Index }),
    async ({ attempts }, input) => loadPlayDetails(await attempts.getState(toAttemptId(input)), input, input.playIndex),
  );

  addRoute<Selection>('GET /labs/:name', SelectionInput, loadLab);
  addRoute('POST /labs/:name/:uid/commands', Named.extend({ command: z.string().min(1) }), (scope, input, signal) =>
    runLabCommand(scope, input, input.command, signal),
  );
  addRoute('GET /labs/:name/:uid/runs/:run/commands', RunInput, ({ client }, input) =>
    readAuditedCommands(client.store, input),
  );
  addRoute(
    'GET /labs/:name/:uid/runs/:run/log',
    RunInput.extend({ after: Index.optional(), until: Index.optional(), search: Search }),
    ({ client }, input) => readLogPage(client.store, input, input),
  );

  api.all('/*', ({ req }) => {
    throw createTerminalError('NotFound', `The API has no route ${req.method} ${req.path}.`);
  });
  return api;
}
