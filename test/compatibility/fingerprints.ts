import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

const SHA256 = 'ab'.repeat(32);

/** Together these set every field of a Lab that feeds a hash or a Plan. */
export const LAB_CASES: Record<string, { spec: object; annotations?: Record<string, string> }> = {
  defaults: { spec: {} },
  versions: { spec: { minecraft: '26.1', loader: '0.19.3', refresh: 7, restart: 'a' } },
  memory: { spec: { memory: '1536Mi', jvmArgs: ['-XX:+UseSerialGC', '-Dexample=1'] } },
  frozen: { spec: { frozen: true, ttl: '90m', running: false } },
  flatWorld: { spec: { world: { preset: 'flat', seed: 42 } } },
  normalWorld: { spec: { world: { preset: 'normal', seed: '-9007199254740993' } } },
  snapshotWorld: { spec: { world: { snapshot: 'built' } } },
  uploadedWorld: { spec: { world: { sha256: SHA256 } } },
  mods: {
    spec: {
      mods: [
        { modrinth: 'fabric-api', version: '0.161.0+26.2' },
        { url: 'https://example.com/a.jar', sha256: SHA256 },
        { name: 'b.jar', sha256: SHA256 },
      ],
      deviations: [{ modrinth: 'carpet' }],
      requiredMods: ['a'],
    },
  },
  datapacks: {
    spec: {
      datapacks: [
        { name: 'z', files: { 'data/z/function/load.mcfunction': 'say z\n' } },
        { name: 'a', sha256: SHA256 },
      ],
    },
  },
  configuration: {
    spec: {
      properties: { difficulty: 'hard', 'view-distance': 4, pvp: false },
      files: { 'config/a.json': '{}', 'fabric_loader_dependencies.json': '{"version":1}' },
      auditDir: 'records',
      serverDir: 'agent',
    },
  },
  ports: { spec: { ports: { server: 25_565, rcon: 0 } } },
  placement: {
    spec: {
      expose: 'NodePort',
      storage: { size: '1Gi' },
      resources: { requests: { cpu: '1' } },
      scheduling: { nodeSelector: { pool: 'labs' } },
      sidecars: [{ name: 'proxy', image: 'example/proxy:1' }],
    },
  },
  java: { spec: {}, annotations: { 'labfleet.dev/java': '/opt/java/bin/java' } },
};

/** Imports the hash and Plan functions of `checkout`. Release 0.1.0 has other paths and export names. */
async function importHashFunctions(checkout: string) {
  const importModules = async (...paths: string[]) => {
    const urls = paths.map((path) => pathToFileURL(join(checkout, 'controller', path)).href);
    return Object.assign({}, ...(await Promise.all(urls.map((url) => import(url)))));
  };
  if (existsSync(join(checkout, 'controller/reconcilers/lab/plan.ts')))
    return importModules(
      'reconcilers/lab/plan.ts',
      'reconcilers/lab/carpet.ts',
      'artifacts/inputs.ts',
      'util/digest.ts',
      'reconcilers/fleet/variants.ts',
    );
  const legacy = await importModules(
    'lab/plan.ts',
    'lab/carpet.ts',
    'artifacts/inputs.ts',
    'base/digest.ts',
    'fleet/variants.ts',
  );
  return {
    ...legacy,
    computeLabRevision: legacy.revisionOf,
    computeWorldId: legacy.worldIdOf,
    getLockInputs: legacy.lockInputsOf,
    hashJson: legacy.fingerprint,
    expandVariants: legacy.variantsOf,
  };
}

/** Computes the hashes and the Plan of each of `LAB_CASES` with the source code of `checkout`, as JSON data. */
export async function computeFingerprints(checkout: string) {
  const { planRun, computeLabRevision, computeWorldId, withCarpet, getLockInputs, hashJson, expandVariants } =
    await importHashFunctions(checkout);

  const entries = Object.entries(LAB_CASES).map(([name, { spec: fields, annotations }]) => {
    const spec = { acceptEula: true, ...fields };
    const metadata = { namespace: 'default', name: 'lab', uid: '00000000-0000-4000-8000-000000000001', annotations };
    const lock = { format: 1, game: { files: [] }, mods: [], datapacks: [] };
    const world = { inPlace: false, archive: true };
    const hashes = {
      revision: computeLabRevision({ metadata, spec }, SHA256),
      worldId: computeWorldId(spec),
      lockInputs: hashJson(getLockInputs(spec)),
      lockInputsWithCarpet: hashJson(getLockInputs(withCarpet(spec))),
      variantRevision: expandVariants({ metadata, spec: { template: { spec } } })[0].revision,
    };
    const plan = planRun({ metadata, spec }, { run: 1, lock, lockHash: SHA256, ports: { server: 1, rcon: 2 }, world });
    return [name, { hashes, plan }];
  });
  return JSON.parse(JSON.stringify(Object.fromEntries(entries)));
}
