import { heldElsewhere } from "@intentius/chant";
import { ConfigMap, Deployment, HorizontalPodAutoscaler } from "@intentius/chant-lexicon-k8s";
import { namespace, registry } from "./shared";

const app = { "app.kubernetes.io/name": "orders" };

export const settings = new ConfigMap({
  metadata: { namespace },
  data: { CURRENCY: "EUR", LOG_LEVEL: "info" },
});

export const orders = new Deployment({
  metadata: { namespace, labels: app },
  spec: {
    replicas: heldElsewhere({ by: "hpa", reason: "follows the load", initial: 2 }),
    selector: { matchLabels: app },
    template: {
      metadata: { labels: app },
      spec: {
        containers: [
          {
            name: "orders",
            image: `${registry}/orders:2.0.1`,
            envFrom: [{ configMapRef: { name: settings.name } }],
            resources: {
              requests: { cpu: "100m", memory: "128Mi" },
              limits: { cpu: "500m", memory: "256Mi" },
            },
            livenessProbe: { httpGet: { path: "/healthz", port: 8080 } },
            readinessProbe: { httpGet: { path: "/readyz", port: 8080 } },
            securityContext: {
              runAsNonRoot: true,
              readOnlyRootFilesystem: true,
              allowPrivilegeEscalation: false,
              capabilities: { drop: ["ALL"] },
            },
          },
        ],
      },
    },
  },
});

export const ordersScaler = new HorizontalPodAutoscaler({
  metadata: { namespace },
  spec: {
    scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name: orders.name },
    minReplicas: 2,
    maxReplicas: 10,
  },
});
