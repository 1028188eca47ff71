import { connectInCluster, connectWithKubeconfig } from '../../../kube/connect.ts';
import { runController } from '../../../server/main.ts';
import type { Handler } from '../../subcommand.ts';

export const handleController: Handler<object> = async ({ options: { context }, signal }) => {
  const isInPod = process.env.KUBERNETES_SERVICE_HOST !== undefined && context === undefined;
  await runController(isInPod ? connectInCluster() : await connectWithKubeconfig({ context }), signal);
};
