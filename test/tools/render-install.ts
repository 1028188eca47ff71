// Renders the chart, with its default values, into manifests/install.yaml.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { parse, stringify } from 'yaml';
import project from '../../package.json' with { type: 'json' };

const CHART = 'manifests/chart';
const NAMESPACE = 'labfleet-system';

const chart = parse(readFileSync(`${CHART}/Chart.yaml`, 'utf8')) as { appVersion: string };
if (chart.appVersion !== project.version) {
  throw new Error(
    `appVersion in ${CHART}/Chart.yaml must equal the image tag ${project.version}, got ${chart.appVersion}.`,
  );
}

const namespace = {
  apiVersion: 'v1',
  kind: 'Namespace',
  metadata: {
    name: NAMESPACE,
    labels: { 'pod-security.kubernetes.io/enforce': 'restricted', 'pod-security.kubernetes.io/warn': 'restricted' },
    // Deleting the namespace would delete the store's volume.
    annotations: parse(readFileSync(`${CHART}/files/keep.yaml`, 'utf8')) as object,
  },
};

const rendered = execFileSync('helm', ['template', 'labfleet', CHART, '--namespace', NAMESPACE], {
  encoding: 'utf8',
  maxBuffer: Infinity,
});
// Versions of Helm differ in the blank lines that they leave around a document.
const documents = [stringify(namespace), ...rendered.split(/^---$/m)].map((text) => text.trim()).filter(Boolean);

writeFileSync(
  'manifests/install.yaml',
  `# Generated from ${CHART} by \`make generate\`. Install it with \`kubectl apply --server-side -f\`.\n` +
    `${documents.join('\n---\n')}\n`,
);
