import { createHash } from 'node:crypto';
import { mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Browser, BrowserContextOptions, Locator, Page } from 'playwright-core';
import { extract } from 'tar';
import { request } from 'undici';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { AttemptState } from '../../controller/evaluation/attempt-state.ts';
import { openStorageBackend } from '../../controller/storage/local.ts';
import { NamespaceStore } from '../../controller/storage/namespace-store.ts';
import { launchChromium } from './chromium.ts';
import { startDashboardProcess } from './dashboard-process.ts';
import { applyDoorsFleet, connectToSandbox, DOORS_OPTIONS, getWinningDoor, openDoor } from './environments.ts';
import { startScriptedModel } from './playtests.ts';
import { execOrThrow } from './programs.ts';
import {
  buildFleetManifest,
  buildLabManifest,
  buildModsSpec,
  createSandbox,
  getFixtureModPath,
  ROOT,
  RUNTIME,
  type Sandbox,
  useSharedSandbox,
} from './sandbox.ts';
import { buildCompletion, buildJudgeScript, buildToolCall, callFinish, replyInSequence } from './scripted-model.ts';
import { appendStoredLog, STORED_RUN } from './stored-log.ts';
import { writeStoredPlaytest } from './stored-playtest.ts';
import {
  buildGameTestPlaytest,
  buildMinimalPlaytest,
  buildRaceVariant,
  TRACK_SPEC,
  WIN_CONDITION,
} from './subjects.ts';

const MARKUP = '<img src=x id=planted><script>document.title="taken"</script>';

const RACE_STEPS = [
  { do: 'move forward' },
  { step: 2 },
  { until: WIN_CONDITION, ticks: 20 },
  { measure: { ticks: 2 } },
];

const buildRaceVariants = () => [buildRaceVariant('good'), buildRaceVariant('does-nothing')];

/** Unpacks the package of `npm pack` where npm would, without its dependencies, which the dashboard must not need. */
async function installPackage({ directory }: Sandbox) {
  const packArguments = ['pack', '--ignore-scripts', '--silent', '--pack-destination', directory];
  const file = join(directory, await execOrThrow('npm', packArguments, { cwd: ROOT }));
  const packageDirectory = join(directory, 'node_modules/labfleet');
  await mkdir(packageDirectory, { recursive: true });
  await extract({ file, cwd: packageDirectory, strip: 1 });
  return join(packageDirectory, 'dist/cli.cjs');
}

const expectText = (locator: Locator, expected: string | RegExp) =>
  expect.poll(async () => (await locator.allInnerTexts()).join('\n'), { interval: 50 }).toMatch(expected);

const getCard = (page: Page, name: string) => page.getByRole('region', { name, exact: true });

const expectHeading = (page: Page, expected: string | RegExp) =>
  expectText(page.getByRole('heading', { level: 1 }), expected);

async function expectNoPlantedMarkup(page: Page) {
  expect(await page.locator('#planted, main script').count()).toBe(0);
  expect(await page.title()).toMatch(/ · labfleet$/);
}

/** The tests share one home or namespace, and each continues from the resources that the previous one left. */
export function defineDashboardTests() {
  const sandbox = useSharedSandbox();
  const namespace = RUNTIME === 'kubernetes' ? sandbox.namespace : 'default';
  let browser: Browser;
  let dashboard: Awaited<ReturnType<typeof startDashboardProcess>>;

  beforeAll(async () => {
    const namespaceArguments = RUNTIME === 'kubernetes' ? ['--namespace', namespace] : [];
    [browser, dashboard] = await Promise.all([
      launchChromium(),
      installPackage(sandbox).then((cli) => startDashboardProcess(cli, sandbox.env, namespaceArguments)),
    ]);
  });
  afterAll(() => Promise.all([browser?.close(), dashboard?.stop()]));

  /** The test fails if the page throws, violates its policy, or sends a request to another origin. */
  async function openPage(path: string, options?: BrowserContextOptions) {
    const page = await browser.newPage(options);
    page.setDefaultTimeout(60_000);
    const problems: string[] = [];
    page.on('pageerror', ({ message }) => problems.push(message));
    page.on('console', (message) => /Content Security|Trusted/.test(message.text()) && problems.push(message.text()));
    page.on('request', (sent) => sent.url().startsWith(dashboard.url.origin) || problems.push(sent.url()));
    onTestFinished(async () => {
      await page.close();
      expect(problems).toEqual([]);
    });
    await page.goto(`${dashboard.url.origin}/ns/${namespace}${path}${dashboard.url.hash}`);
    return page;
  }

  async function requestStatus(path: string, headers: Record<string, string>, body?: object) {
    const options = { headers, ...(body && { method: 'POST', body: JSON.stringify(body) }) };
    const response = await request(dashboard.url.origin + path, options);
    await response.body.dump();
    return response.statusCode;
  }

  it('listens on loopback, and checks the token, Host and Origin', async () => {
    const { hostname, origin, port } = dashboard.url;
    const authorization = `Bearer ${dashboard.token}`;
    const overview = `/api/namespaces/${namespace}/overview`;
    const commands = `/api/namespaces/${namespace}/labs/smoke/uid/commands`;
    expect(hostname).toBe('127.0.0.1');
    expect(await requestStatus(overview, { authorization, origin })).toBe(200);
    expect(await requestStatus(overview, {})).toBe(401);
    expect(await requestStatus(overview, { authorization: `${authorization}x` })).toBe(401);
    expect(await requestStatus(commands, {}, { command: 'list' })).toBe(401);
    for (const path of ['/', overview]) {
      expect(await requestStatus(path, { authorization, host: `rebound.example:${port}` })).toBe(403);
      for (const otherOrigin of ['http://other.example', 'null', `http://${hostname}:${Number(port) + 1}`])
        expect(await requestStatus(path, { authorization, origin: otherOrigin })).toBe(403);
    }
    expect(await requestStatus(commands, { authorization }, { command: 7 })).toBe(400);
    expect(await requestStatus(commands, { authorization }, { command: 'x'.repeat(70_000) })).toBe(413);
    expect(await requestStatus('/assets/missing.js', {})).toBe(404);
    expect(await sandbox.run('ui', '--port', port)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('PortConflict'),
    });
  });

  it('asks for the token, removes it from the URL, and enforces its Content Security Policy', async () => {
    await using page = await browser.newPage();
    await page.goto(dashboard.url.origin);
    await page.getByText('This page needs its token').waitFor();
    await page.goto(dashboard.url.href);
    await page.getByText('There are no labs, fleets or playtests').waitFor();
    expect(page.url()).toBe(`${dashboard.url.origin}/ns/${namespace}`);

    await expect(page.evaluate("document.body.innerHTML = '<b></b>'")).rejects.toThrow('TrustedHTML');
    // `localhost` is this same server under another origin.
    const violatedDirective = await page.evaluate(`new Promise((resolve) => {
      document.addEventListener('securitypolicyviolation', (event) => event.blockedURI.includes('localhost') && resolve(event.effectiveDirective));
      fetch('http://localhost:${dashboard.url.port}/', { mode: 'no-cors' }).then(() => resolve('none'), () => {});
    })`);
    expect(violatedDirective).toBe('connect-src');
  });

  it('lists new resources without a reload, with the cause of a failure, and searches them', async () => {
    const page = await openPage('');
    await page.getByText('There are no labs').waitFor();
    await sandbox.tryApply(
      buildLabManifest('smoke', buildModsSpec(getFixtureModPath('smoke-1.0.0'))),
      buildLabManifest('broken', { requiredMods: ['absent-mod'] }),
    );
    await expectText(getCard(page, 'Labs'), /broken.*absent-mod.*smoke\s+Ready/s);
    await page.keyboard.press('/');
    await page.keyboard.type('ABSENT');
    await expect.poll(() => getCard(page, 'Labs').getByRole('link').allInnerTexts()).toEqual(['broken']);
    expect(page.url()).toContain('?search=ABSENT');
  });

  it.runIf(RUNTIME === 'kubernetes')('opens another namespace', async () => {
    const other = await createSandbox();
    await other.apply(buildFleetManifest('elsewhere'));
    const page = await openPage('');
    await page.locator('datalist option', { hasText: other.namespace }).waitFor({ state: 'attached' });
    await page.getByLabel('Namespace').fill(other.namespace);
    await page.keyboard.press('Enter');
    await expectText(getCard(page, 'Fleets'), 'elsewhere');
    expect(await getCard(page, 'Labs').count()).toBe(0);
  });

  it("shows a lab's hashes and live log, audits its commands, and keeps the game's text as text", async () => {
    const page = await openPage('/labs/smoke');
    const modHash = createHash('sha256')
      .update(await readFile(getFixtureModPath('smoke-1.0.0')))
      .digest('hex');
    await expectText(getCard(page, 'Mods and data packs'), modHash);
    await expectText(getCard(page, 'Ports'), String((await sandbox.getLabStatus('smoke')).ports.rcon));
    await expectText(getCard(page, 'Log'), 'Done (');

    await page.getByRole('textbox', { name: 'Command' }).fill(`say ${MARKUP}`);
    await page.keyboard.press('Enter');
    await expectText(getCard(page, 'Log'), MARKUP);
    await expectText(getCard(page, 'Commands'), `say ${MARKUP}`);
    await expectNoPlantedMarkup(page);
    expect(await sandbox.readEvents('smoke', '--type', 'command')).toContainEqual(
      expect.objectContaining({ actor: expect.stringMatching(/^user:/), data: { command: `say ${MARKUP}` } }),
    );

    await page.getByRole('searchbox').fill('PLANTED');
    await expect.poll(() => page.locator('.log li').allInnerTexts()).toEqual([expect.stringContaining(MARKUP)]);
  });

  it.runIf(RUNTIME === 'process')('pages backward through a long log, and searches all of it', async () => {
    const backend = openStorageBackend(sandbox.home);
    await appendStoredLog(new NamespaceStore(backend, namespace), 1200).finally(() => backend.close());
    const page = await openPage(`/labs/${STORED_RUN.name}`);
    const log = page.locator('.log');
    await expectText(log, 'line 1200.');
    for (const firstLine of [701, 201]) {
      const height = await log.evaluate((element) => ((element.scrollTop = 0), element.scrollHeight));
      await expect.poll(() => log.evaluate((element) => element.scrollHeight)).toBeGreaterThan(height);
      await expectText(log, new RegExp(`line ${firstLine - 1}\\.\\n.*line ${firstLine}\\.`));
    }
    await page.getByRole('searchbox').fill('line 7.');
    await expect.poll(() => log.locator('li').allInnerTexts()).toEqual([expect.stringContaining('line 7.')]);
  });

  /** Writes an attempt of the deleted playtest `arena`, in which 199 of 200 trials passed. */
  async function writeArenaAttempt() {
    const backend = openStorageBackend(sandbox.home);
    onTestFinished(() => backend.close());
    const only = Array.from({ length: 200 }, (_, index) => (index === 0 ? 'subject' : 'passes'));
    return writeStoredPlaytest(new NamespaceStore(backend, namespace), { variants: { only }, steps: 1 });
  }

  it.runIf(RUNTIME === 'process')(
    'rounds no rate to 100%, and follows a running baseline',
    { tags: 'slow' },
    async () => {
      const { store, id, started, plays } = await writeArenaAttempt();
      const baseline = await AttemptState.read(store, { ...id, attempt: 2 });
      await baseline.recordEvent({ type: 'attempt.started', data: started!.data });
      const page = await openPage('/playtests/arena/compare?attempt=1&baseline=2');
      const comparison = getCard(page, 'Compared with the baseline');
      await expectText(comparison, '200 of the 200 trials of the baseline did not finish');
      expect(await page.locator('.statistics').innerText()).toMatch(/Passed\s+199\s+>99%/);
      expect(await page.locator('.chart .label').textContent()).toBe('only>99% (97% to >99%)');

      await baseline.recordEvent({ type: 'play.started', data: plays[0]!.started!.data });
      await baseline.recordEvent({ type: 'play.finished', data: plays[0]!.finished!.data });
      await expectText(comparison, '199 of the 200 trials of the baseline did not finish');
    },
  );

  it("shows an agent's turns, and links a judge's reasons to the cited events", async () => {
    const calls = [buildToolCall('step', { ticks: 1 }), buildToolCall('run', { command: 'list' })];
    const { model } = await startScriptedModel(
      sandbox,
      replyInSequence(
        buildCompletion({ content: MARKUP, tool_calls: calls }, { finish: 'tool_calls' }),
        callFinish(),
        buildJudgeScript('yes'),
      ),
    );
    await sandbox.apply(
      buildMinimalPlaytest('agent', {
        lab: 'smoke',
        scenarios: [{ name: 'explores', agent: { model } }],
        judges: [{ name: 'critic', model, votes: 1 }],
      }),
    );
    const page = await openPage('/playtests/agent');
    await expectText(page.locator('.statistics'), /Spend\s+360\s+tokens/);
    await page.getByRole('link', { name: 'Trial 1: Accepted' }).click();
    await expectText(getCard(page, "The agent's turns"), MARKUP);
    await expectText(getCard(page, "The agent's turns"), 'run {"command":"list"}');
    await expectNoPlantedMarkup(page);

    const judge = getCard(page, 'Judge critic');
    await expectText(judge, 'A scripted reason for');
    const citedText = await judge.getByRole('link').locator('.message').innerText();
    await judge.getByRole('link').click();
    await expectText(page.locator('.timeline [aria-current=true]'), citedText);
  });

  it('resumes a playtest, follows its trials, and traces a failure by keyboard', async () => {
    const scenarios = [{ name: 'runs', steps: RACE_STEPS }];
    await sandbox.tryApply(
      buildFleetManifest('race', {}, { variants: buildRaceVariants() }),
      buildMinimalPlaytest('race', { fleet: 'race', ...TRACK_SPEC, scenarios, suspend: true }),
    );
    const page = await openPage('/playtests/race');
    await expectHeading(page, 'Suspended');
    await page.getByRole('button', { name: 'Resume' }).click();
    await expectHeading(page, 'Rejected');
    await expectText(getCard(page, 'Failures by cause'), /runs.*#state race.*does-nothing: trial 1/s);

    await page.getByRole('link', { name: 'Compare' }).click();
    await expectText(getCard(page, 'Compared with variant good'), /does-nothing\s+pass rate\s+1 of 1\s+0 of 1/);
    await expectText(getCard(page, 'Tick time'), /good\s+runs\s+1\s+[\d.]+ ms/);
    const markers = await getCard(page, 'Pass rate, with its 95% interval').locator('.marker').all();
    const [passing, failing] = await Promise.all(markers.map((marker) => marker.boundingBox()));
    expect(passing!.x - failing!.x).toBeGreaterThan(300);
    await page.goBack();

    await page.getByRole('link', { name: 'Trial 1: Passed' }).focus();
    await page.keyboard.press('ArrowDown');
    await page.keyboard.press('Enter');
    await expectHeading(page, /Trial 1 of does-nothing\s+Rejected/);
    await page.reload();
    await expectText(page.locator('.timeline [aria-current=true]'), /#state race.*Deciding event/s);
    await page.getByRole('slider', { name: 'Tick' }).press('Home');
    await expectText(getCard(page, 'Map'), 'bot at 8.5 64 10.5');
    await page.getByRole('button', { name: 'Play', exact: true }).click();
    await expectText(getCard(page, 'Map'), /bot at 8.5 64 1[1-5].*Tick 23 of 23/s);
    await expectText(getCard(page, 'Console'), 'bot');
  });

  it('reruns a playtest whose verdict is outdated, and reads its attempts after it is deleted', async () => {
    await sandbox.apply(
      buildFleetManifest('race', { properties: { motd: 'changed' } }, { variants: buildRaceVariants() }),
    );
    const page = await openPage('/playtests/race');
    await expectText(page.locator('.notice'), 'is from before fleet race changed');
    await page.getByRole('button', { name: 'Rerun' }).click();
    await page.getByRole('button', { name: 'Start attempt 2' }).click();
    await expectText(page.locator('.page-header'), 'Attempt 2');
    await expectHeading(page, 'Rejected');
    expect(await page.getByText('is from before').count()).toBe(0);
    await sandbox.runOrFail('delete', 'playtest', 'race');

    await page.getByRole('link', { name: 'Overview' }).click();
    await getCard(page, 'Deleted playtests').getByRole('link', { name: 'race' }).click();
    await page.getByRole('link', { name: 'Attempts' }).click();
    await expectText(getCard(page, 'Attempts'), /Attempt 2\s+Rejected.*Attempt 1\s+Rejected/s);
    await page.getByRole('link', { name: 'Attempt 1' }).click();
    await page.getByRole('link', { name: 'Trial 1: Rejected' }).waitFor();
    expect(await page.getByRole('button', { name: 'Rerun' }).count()).toBe(0);
  });

  it('plays and suspends a playtest that no command waits for, and pages its trials', { tags: 'slow' }, async () => {
    const playtest = buildMinimalPlaytest('long', { lab: 'smoke', reset: false, trials: 1000 });
    await sandbox.runOrFail('apply', '--no-wait', '-f', await sandbox.writeManifests(playtest));
    const page = await openPage('/playtests/long');
    if (RUNTIME === 'process') await page.getByRole('button', { name: 'Resume' }).click();
    await page.getByRole('link', { name: 'Trial 1: Passed' }).waitFor();
    await page.getByRole('button', { name: 'Suspend' }).click();
    await expectHeading(page, 'Suspended');
    await page.getByRole('button', { name: 'Next' }).click();
    await page.getByRole('link', { name: 'Trial 401: Waiting' }).waitFor();
  });

  it("lists a trial's GameTests, and the episodes of an environment", { tags: 'slow' }, async () => {
    const gametest = { mods: [{ path: getFixtureModPath('bank-1.0.0-gametest') }], filter: '*:*_test_*r*' };
    await sandbox.apply(
      buildLabManifest('bank', { ...buildModsSpec(getFixtureModPath('bank-1.0.0')), running: false }),
      buildGameTestPlaytest('bank', gametest, { lab: 'bank' }),
    );
    const testPage = await openPage('/playtests/bank/trials/default/1');
    await expectText(getCard(testPage, 'GameTests'), /suite\/\S+_test_\S+\s+Passed/);
    await expectText(getCard(testPage, 'Console'), 'required tests passed');

    await applyDoorsFleet(sandbox, { replicas: 0 });
    await using labfleet = await connectToSandbox(sandbox);
    const environment = await labfleet.createEnvironment({ ...DOORS_OPTIONS, name: 'episodes' });
    const { observation, info } = await environment.reset();
    const page = await openPage('/playtests/episodes');
    await page.getByRole('link', { name: `Trial ${info.trial}: Running` }).click();
    await environment.step(openDoor(getWinningDoor(observation)));
    await expectText(getCard(page, 'Timeline'), 'Ended: win');
    await environment.close();
    await page.getByRole('link', { name: 'episodes' }).click();
    await expect.poll(() => page.locator('a.cell').count()).toBe(1);
    expect(await page.getByRole('button', { name: 'Rerun' }).count()).toBe(0);
  });

  it('fits a phone in dark mode, and reports an error and a lost connection', async () => {
    const page = await openPage('/playtests/missing', { viewport: { width: 360, height: 740 }, colorScheme: 'dark' });
    await expectText(page.getByRole('alert'), 'There is no evidence of playtest missing');
    const selectorsByPath = {
      '': '.cause',
      '/playtests/race': '.finding',
      '/playtests/race/trials/good/1': '.map',
      '/labs/smoke': '.log',
    };
    for (const [path, selector] of Object.entries(selectorsByPath)) {
      await page.goto(`${dashboard.url.origin}/ns/${namespace}${path}`);
      await page.locator(selector).first().waitFor();
      expect(await page.evaluate('document.documentElement.scrollWidth'), path).toBeLessThanOrEqual(360);
    }
    expect(await page.evaluate('getComputedStyle(document.body).backgroundColor')).toBe('rgb(14, 17, 22)');

    expect(await dashboard.stop()).toBe(0);
    await expectText(page.getByRole('alert'), 'is lost');
    await expectHeading(page, 'smoke');
  });
}
