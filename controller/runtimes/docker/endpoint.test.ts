import { describe, expect, it } from 'vitest';
import { sha256 } from '../../util/digest.ts';
import { createTempDirectory } from '../../../test/fixtures/minecraft.ts';
import { findEndpoint } from './endpoint.ts';

const buildContextFiles = (name: string, Host: string) => ({
  [`contexts/meta/${sha256(name)}/meta.json`]: JSON.stringify({ Name: name, Endpoints: { docker: { Host } } }),
});

const createDockerConfigEnv = async () => ({
  DOCKER_CONFIG: await createTempDirectory({
    'config.json': '{ "currentContext": "desktop" }',
    ...buildContextFiles('desktop', 'npipe:////./pipe/dockerDesktopLinuxEngine'),
    ...buildContextFiles('secure', 'tcp://engine.test'),
    ...Object.fromEntries(
      ['ca', 'cert', 'key'].map((pem) => [`contexts/tls/${sha256('secure')}/docker/${pem}.pem`, pem]),
    ),
  }),
});

describe('findEndpoint', () => {
  it('uses the current context, which may be a Windows named pipe', async () => {
    expect(findEndpoint(await createDockerConfigEnv())).toMatchObject({
      isLocal: true,
      options: { socketPath: '//./pipe/dockerDesktopLinuxEngine' },
    });
  });

  it("prefers DOCKER_CONTEXT, with that context's certificates", async () => {
    expect(findEndpoint({ ...(await createDockerConfigEnv()), DOCKER_CONTEXT: 'secure' })).toMatchObject({
      isLocal: false,
      options: { protocol: 'https', host: 'engine.test', port: 2376, ca: 'ca', cert: 'cert', key: 'key' },
    });
  });

  it('prefers DOCKER_HOST', async () => {
    expect(findEndpoint({ ...(await createDockerConfigEnv()), DOCKER_HOST: 'ssh://ann@engine.test' })).toMatchObject({
      isLocal: false,
      options: { protocol: 'ssh', host: 'engine.test', port: 22, username: 'ann' },
    });
  });

  it('rejects a context that does not exist, and does not fall back to another engine', async () => {
    const env = { ...(await createDockerConfigEnv()), DOCKER_CONTEXT: 'gone' };
    expect(() => findEndpoint(env)).toThrow('Docker context "gone" does not exist');
  });
});
