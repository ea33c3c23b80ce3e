import { env } from "@intentius/chant";
import { Namespace, defaultLabels } from "@intentius/chant-lexicon-k8s";

export const namespace = `shop-${env()}`;
export const registry = "registry.example.com/shop";

export const shop = new Namespace({ metadata: { name: namespace } });
export const labels = defaultLabels({ "app.kubernetes.io/part-of": "shop" });

export const securityContext = {
  runAsNonRoot: true,
  readOnlyRootFilesystem: true,
  allowPrivilegeEscalation: false,
  capabilities: { drop: ["ALL"] },
};
