import manifests from './examples.generated.json' with { type: 'json' };

export interface Example {
  name: string;
  /** The first line of the manifest's header comment. */
  summary: string;
  manifest: string;
}

/** The files of manifests/examples/, which `make generate` copies here. */
export const EXAMPLES: Example[] = Object.entries(manifests).map(([name, manifest]) => ({
  name,
  summary: manifest.slice('# '.length, manifest.indexOf('\n')),
  manifest,
}));

export const buildStarterTopic = (genre: 'test' | 'sandbox' | 'game'): string =>
  `# A ${genre}\n\nSave this, and \`labfleet apply -f\` it.\n\n\`\`\`yaml\n${manifests[`starter-${genre}`]}\`\`\`\n`;
