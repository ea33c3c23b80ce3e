import { Namespace, defaultLabels } from "@intentius/chant-lexicon-k8s";

export const namespace = "shop";
export const registry = "registry.example.com/shop";

export const shop = new Namespace({ metadata: { name: namespace } });
export const labels = defaultLabels({ "app.kubernetes.io/part-of": "shop" });
