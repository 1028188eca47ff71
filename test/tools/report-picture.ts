// Renders docs/report.png from the report of manifests/examples/variants.yaml, as docs/reports.md describes.
import { execFileSync } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { ROOT } from '../support/programs.ts';

const WIDTH = 1120;

const [report] = process.argv.slice(2);
if (!report) throw new Error('Usage: node test/tools/report-picture.ts REPORT.html');

const executablePath = execFileSync(join(ROOT, 'test/tools/need'), ['chromium'], { encoding: 'utf8' }).trim();
await using browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
const page = await browser.newPage({ offline: true, viewport: { width: WIDTH, height: 1200 } });
await page.setContent(await readFile(report, 'utf8'));
const { y: height } = (await page.getByRole('heading', { name: 'Scenarios' }).boundingBox())!;
await page.screenshot({ path: join(ROOT, 'docs/report.png'), clip: { x: 0, y: 0, width: WIDTH, height } });
