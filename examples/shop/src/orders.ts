import { checksum, heldElsewhere } from "@intentius/chant";
import { ConfigMap, Deployment, HorizontalPodAutoscaler, Service } from "@intentius/chant-lexicon-k8s";
import { database, migration } from "./database";
import conf from "./orders.conf" with { type: "text" };
import { settings } from "./settings";
import { namespace, registry, securityContext } from "./shared";

const app = { "app.kubernetes.io/name": "orders" };

export const ordersConfig = new ConfigMap({
  metadata: { namespace },
  data: { "orders.conf": conf },
});

export const orders = new Deployment(
  {
    metadata: { namespace, labels: app },
    spec: {
      replicas: heldElsewhere({ by: "hpa", reason: "follows the load", initial: 2 }),
      selector: { matchLabels: app },
      template: {
        metadata: {
          labels: app,
          annotations: { "checksum/config": checksum(ordersConfig), "checksum/database": checksum(database) },
        },
        spec: {
          containers: [
            {
              name: "orders",
              image: `${registry}/orders:${settings.version}`,
              envFrom: [{ secretRef: { name: database.name } }],
              volumeMounts: [{ name: "config", mountPath: "/etc/orders" }],
              resources: {
                requests: { cpu: "100m", memory: "128Mi" },
                limits: { cpu: "500m", memory: settings.ordersMemory },
              },
              livenessProbe: { httpGet: { path: "/healthz", port: 8080 } },
              readinessProbe: { httpGet: { path: "/readyz", port: 8080 } },
              securityContext,
            },
          ],
          volumes: [{ name: "config", configMap: { name: ordersConfig.name } }],
        },
      },
    },
  },
  { DependsOn: [migration] },
);

export const ordersService = new Service({
  metadata: { namespace, name: "orders" },
  spec: { selector: app, ports: [{ name: "http", port: 80, targetPort: 8080 }] },
});

export const ordersScaler = new HorizontalPodAutoscaler({
  metadata: { namespace },
  spec: {
    scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name: orders.name },
    minReplicas: 2,
    maxReplicas: 10,
  },
});
