import { connectInCluster } from '../../controller/kube/connect.ts';
import { runController } from '../../controller/server/main.ts';

const stopping = new AbortController();
process.on('SIGTERM', () => stopping.abort());
void runController(connectInCluster(), stopping.signal)
  .catch((error: unknown) => {
    if (!stopping.signal.aborted) throw error;
  })
  .then(() => process.exit(0));
