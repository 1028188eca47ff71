import { runJob } from '../../controller/harness/job.ts';
import { CONTAINER_DIRECTORIES } from '../../controller/protocol/worker-config.ts';
import { openWorkerTransport } from '../../controller/protocol/worker-transport.ts';
import { configureWorkerLogging } from '../../controller/protocol/worker-log.ts';
import { getStreamLogFields } from '../../controller/events/event-log.ts';
import { exitOnRemoval } from '../../controller/util/exit-on-removal.ts';

// A container's first process ignores a signal that it has no handler for.
process.on('SIGTERM', () => process.exit(143));

process.stderr.on('error', () => {});
configureWorkerLogging({ component: 'job' });

const [spoolDirectory = CONTAINER_DIRECTORIES.spool] = process.argv.slice(2);
exitOnRemoval(spoolDirectory);
void openWorkerTransport<Parameters<typeof runJob>[0]>(spoolDirectory)
  .then(({ config, transport }) => {
    const { playtest, job, stream } = config.plan;
    configureWorkerLogging({ component: 'job', namespace: playtest.namespace, ...getStreamLogFields(stream), job });
    return runJob(config, spoolDirectory, transport);
  })
  .then(() => process.exit(0));
