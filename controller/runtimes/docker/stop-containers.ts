// The program that `HomeWatcher` runs. It removes nothing, because the home may only have been moved.

import type { Endpoint } from './endpoint.ts';
import { connectEngine, terminateContainers } from './engine.ts';

const endpoint = JSON.parse(process.env.LABFLEET_DOCKER_ENDPOINT ?? '') as Endpoint;
void connectEngine(endpoint).then((docker) => terminateContainers(docker, process.argv.slice(2)));
