import { HelmRender } from "@intentius/chant-lexicon-helm";
import { Kustomize, Manifests } from "@intentius/chant-lexicon-k8s";

export const plain = Manifests(["./a.yaml", "./b"], { Validate: false });
export const overlay = Kustomize("./overlays/prod");
export const cache = HelmRender({ name: "cache", chart: "./redis", values: { replicas: 2 } });
