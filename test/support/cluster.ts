import { getCurrentCluster, loadKubeconfig } from '../../controller/kube/kubeconfig.ts';

/** The context is explicit, so that outside the test host these tests fail instead of using the current context. */
export const TEST_HOST = { context: 'testhost' };

export const testCluster = getCurrentCluster(await loadKubeconfig(TEST_HOST));
