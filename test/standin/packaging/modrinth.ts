import { type Files, hashContent, filterByDirectories } from './files.ts';
import { buildJar, type Mod, buildModJar } from './jar.ts';
import { gameVersion } from './mojang.ts';

interface Release {
  id: string;
  number: string;
  /** The version in the jar's metadata and file name, if it differs from `number`. */
  modVersion?: string;
  type: 'release' | 'beta';
  game: string;
}

interface Project {
  id: string;
  slug: string;
  jarName: string;
  buildMod: (classes: Files, version: string, minecraft: string) => Mod;
  /**
   * Newest first. A static mirror cannot filter, and the release that a client should select is neither first nor last.
   */
  releases: Release[];
}

function buildFabricApiMod(classes: Files, version: string, minecraft: string): Mod {
  const api = 'net/fabricmc/fabric/api';
  const lifecycle = filterByDirectories(classes, `${api}/event/lifecycle`);
  const base = Object.entries(filterByDirectories(classes, `${api}/event`)).filter(([path]) => !(path in lifecycle));
  const depends = { 'fabric-api-base': '*' };
  return {
    metadata: {
      id: 'fabric-api',
      name: 'Fabric API',
      version,
      environment: '*',
      depends: { fabricloader: '>=0.18.4', java: '>=25', minecraft },
    },
    nested: [
      { metadata: { id: 'fabric-api-base', version: '2.0.4+ece063239e' }, classes: Object.fromEntries(base) },
      {
        metadata: { id: 'fabric-command-api-v2', version: '3.1.0+00cb03469e', depends },
        classes: filterByDirectories(classes, `${api}/command`),
      },
      { metadata: { id: 'fabric-key-mapping-api-v1', version: '2.0.5+e2bdee789e', environment: 'client' } },
      { metadata: { id: 'fabric-lifecycle-events-v1', version: '4.1.3+4575b05f9e', depends }, classes: lifecycle },
    ],
  };
}

function buildCarpetMod(classes: Files, version: string, minecraft: string): Mod {
  return {
    metadata: {
      id: 'carpet',
      name: 'Carpet Mod',
      version,
      environment: '*',
      entrypoints: { main: ['standin.carpet.Carpet'] },
      depends: { fabricloader: '>=0.19.3', java: '>=25', minecraft },
    },
    classes: filterByDirectories(classes, 'standin/carpet', 'carpet'),
  };
}

function buildPackTestMod(classes: Files, version: string, minecraft: string): Mod {
  return {
    metadata: {
      id: 'packtest',
      name: 'PackTest',
      version,
      environment: '*',
      entrypoints: { main: ['standin.packtest.PackTest'] },
      depends: { fabricloader: '>=0.15.10', java: '>=25', minecraft, 'fabric-api': '*' },
    },
    classes: filterByDirectories(classes, 'standin/packtest'),
  };
}

const projects: Project[] = [
  {
    id: 'P7dR8mSH',
    slug: 'fabric-api',
    jarName: 'fabric-api',
    buildMod: buildFabricApiMod,
    releases: [
      { id: 'fApi1630', number: '0.163.0+26.3', type: 'release', game: '26.3' },
      { id: 'fApi1620', number: '0.162.0+26.2', type: 'beta', game: gameVersion },
      { id: 'ewUK83HI', number: '0.161.0+26.2', type: 'release', game: gameVersion },
      { id: 'fApi1570', number: '0.157.0+26.2', type: 'release', game: gameVersion },
    ],
  },
  {
    id: 'TQTTVgYE',
    slug: 'carpet',
    jarName: 'fabric-carpet',
    buildMod: buildCarpetMod,
    releases: [
      { id: 'carpet63', number: '26.3', modVersion: '26.3+v260915', type: 'release', game: '26.3' },
      { id: 'carpetB1', number: '26.2-beta', modVersion: '26.2+v260701', type: 'beta', game: gameVersion },
      { id: 'bGrLxJ8v', number: '26.2', modVersion: '26.2+v260616', type: 'release', game: gameVersion },
      { id: 'carpet61', number: '26.1', modVersion: '26.1+v260324', type: 'release', game: '26.1' },
    ],
  },
  {
    id: 'XsKUhp45',
    slug: 'packtest',
    jarName: 'packtest',
    buildMod: buildPackTestMod,
    releases: [
      { id: 'pkTest26', number: '2.6.0-beta1', type: 'beta', game: gameVersion },
      { id: 'pkTest25', number: '2.5.0', type: 'release', game: '26.1.1' },
    ],
  },
];

async function buildProjectFiles(classes: Files, project: Project): Promise<Files> {
  const files: Files = {};
  const versions = [];
  for (const [index, { id, number, modVersion = number, type, game }] of project.releases.entries()) {
    const directory = `cdn.modrinth.com/data/${project.id}/versions/${id}`;
    const addReleaseFile = (filename: string, content: Buffer, primary: boolean) => {
      files[`${directory}/${filename}`] = content;
      const hashes = { sha1: hashContent('sha1', content), sha512: hashContent('sha512', content) };
      const url = `https://${directory}/${encodeURIComponent(filename)}`;
      return { hashes, url, filename, primary, size: content.length, file_type: null };
    };
    const name = `${project.jarName}-${modVersion}`;
    versions.push({
      id,
      project_id: project.id,
      name,
      version_number: number,
      version_type: type,
      status: 'listed',
      date_published: new Date(Date.UTC(2026, 8, 20 - index)).toISOString(),
      game_versions: [game],
      loaders: ['fabric'],
      dependencies: [],
      files: [
        addReleaseFile(`${name}-sources.jar`, await buildJar({ 'placeholder.txt': `Not the mod ${name}.\n` }), false),
        addReleaseFile(`${name}.jar`, await buildModJar(project.buildMod(classes, modVersion, `~${game}-`)), true),
      ],
    });
  }
  for (const key of [project.slug, project.id]) {
    files[`api.modrinth.com/v2/project/${key}/version`] = JSON.stringify(versions);
  }
  return files;
}

export async function buildModrinthMirrorFiles(classes: Files): Promise<Files> {
  return Object.assign({}, ...(await Promise.all(projects.map((project) => buildProjectFiles(classes, project)))));
}
