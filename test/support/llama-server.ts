import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { buildRandomGguf, END_TOKEN, getTokenId } from './gguf.ts';

const TOOL_DIRECTORY = join(import.meta.dirname, '../../.tools/llama-cpp/bin');

/** Starts llama.cpp's server on a free loopback port, with a model of random weights. */
export async function startLlamaServer(contextTokens: number) {
  const directory = await mkdtemp(join(tmpdir(), 'labfleet-llama-'));
  const modelPath = join(directory, 'random.gguf');
  await writeFile(modelPath, buildRandomGguf());
  const options = {
    model: modelPath,
    'chat-template-file': join(import.meta.dirname, 'chat-template.jinja'),
    host: '127.0.0.1',
    port: '0',
    'ctx-size': String(contextTokens),
    parallel: '1',
    threads: '1',
    device: 'none',
  };
  const server = spawn(
    'llama-server',
    ['--offline', ...Object.entries(options).flatMap(([name, value]) => [`--${name}`, value])],
    {
      env: { PATH: `${TOOL_DIRECTORY}${delimiter}${process.env.PATH}`, HOME: directory },
      stdio: ['ignore', 'ignore', 'pipe'],
    },
  );
  const origin = await new Promise<string>((resolve, reject) => {
    let log = '';
    server.stderr.on('data', (chunk) => {
      const [, url] = /server is listening on (http\S+)\s/.exec((log += String(chunk))) ?? [];
      if (url) resolve(url);
    });
    server.on('error', (cause) => reject(new Error('Cannot run llama-server. Run `make need-llama-cpp`.', { cause })));
    server.on('close', (code) => reject(new Error(`llama-server exited with code ${code}:\n${log}`)));
  });

  async function stopServer(): Promise<void> {
    if (server.kill('SIGKILL')) await once(server, 'close');
    await rm(directory, { recursive: true });
  }
  return { baseURL: `${origin}/v1`, stopServer };
}

/**
 * Returns a `logit_bias` that makes the model emit the first of `tokens` that the grammar permits, and stop as soon as
 * it may. The server derives that grammar from the request's schemas, so those schemas determine the reply's structure.
 */
export const preferTokens = (...tokens: string[]) =>
  [END_TOKEN, ...tokens].map((token, index) => [getTokenId(token), 1000 - 50 * index]);
