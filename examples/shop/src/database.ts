import { Job, Secret } from "@intentius/chant-lexicon-k8s";
import { settings } from "./settings";
import { namespace, registry, securityContext } from "./shared";

export const database = new Secret({
  metadata: { namespace },
  stringData: { DATABASE_PASSWORD: settings.secrets.databasePassword },
});

// It runs once for each version, because the version is in its spec and orders waits for it.
export const migration = new Job({
  metadata: { namespace },
  spec: {
    backoffLimit: 0,
    ttlSecondsAfterFinished: 3600,
    template: {
      spec: {
        restartPolicy: "Never",
        containers: [
          {
            name: "migrate",
            image: `${registry}/migrate:${settings.version}`,
            envFrom: [{ secretRef: { name: database.name } }],
            resources: {
              requests: { cpu: "100m", memory: "128Mi" },
              limits: { cpu: "500m", memory: "128Mi" },
            },
            securityContext,
          },
        ],
      },
    },
  },
});
