import {
  coreServices,
  createBackendFeatureLoader,
  createBackendModule,
} from '@backstage/backend-plugin-api';
import { catalogProcessingExtensionPoint } from '@backstage/plugin-catalog-node';
import { scaffolderActionsExtensionPoint } from '@backstage/plugin-scaffolder-node';

import { planAction, submitAction, waitAction } from './actions';
import { Client } from './client';
import { ClaimdeskEntityProvider } from './provider';

const { auth, lifecycle, logger, rootConfig } = coreServices;

/** The entity provider alone, for a backend that has no scaffolder. */
export const catalogModuleClaimdesk = createBackendModule({
  pluginId: 'catalog',
  moduleId: 'claimdesk',
  register(env) {
    env.registerInit({
      deps: { catalog: catalogProcessingExtensionPoint, auth, lifecycle, logger, rootConfig },
      async init({ catalog, auth, lifecycle, logger, rootConfig }) {
        const client = Client.fromConfig(rootConfig, auth);
        const credentials = await auth.getOwnServiceCredentials();
        const provider = new ClaimdeskEntityProvider(client, credentials, logger);
        catalog.addEntityProvider(provider);
        lifecycle.addShutdownHook(() => provider.stop());
      },
    });
  },
});

/** The actions alone, for a backend that has no catalog. */
export const scaffolderModuleClaimdesk = createBackendModule({
  pluginId: 'scaffolder',
  moduleId: 'claimdesk',
  register(env) {
    env.registerInit({
      deps: { scaffolder: scaffolderActionsExtensionPoint, auth, rootConfig },
      init({ scaffolder, auth, rootConfig }) {
        const client = Client.fromConfig(rootConfig, auth);
        scaffolder.addActions(planAction(client), submitAction(client), waitAction(client));
        return Promise.resolve();
      },
    });
  },
});

export default createBackendFeatureLoader({
  loader: () => [catalogModuleClaimdesk, scaffolderModuleClaimdesk],
});
