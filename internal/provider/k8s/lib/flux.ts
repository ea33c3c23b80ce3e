// Flux sources and what applies them.

import { Composite, type Value } from "@intentius/chant";
import { GitRepository, Kustomization } from "@intentius/chant-lexicon-k8s/generated/index";
import { commonLabels, member, unlessEmpty, type Labels, type Named, type Overrides } from "./common";

interface FluxObject {
  interval?: string;
  /** Where Flux runs; default flux-system. */
  fluxNamespace?: string;
  labels?: Labels;
}

const fluxProps = { interval: false, fluxNamespace: false, labels: false, defaults: false } as const;

function fluxMetadata(name: string, { fluxNamespace = "flux-system", labels }: FluxObject): object {
  return { name, namespace: fluxNamespace, labels: commonLabels({ name, labels }) };
}

export interface FluxGitSourceProps extends FluxObject {
  url: string;
  /** Default main. */
  branch?: string;
  /** Wins over branch. */
  tag?: string;
  secretRef?: Value<string>;
  defaults?: Overrides<"gitRepository">;
}

/** A GitRepository that Flux polls. */
export const FluxGitSource = Composite(
  (name: string, props: FluxGitSourceProps) => {
    const { url, branch = "main", tag, interval = "5m", secretRef, defaults } = props;
    const spec = { interval, url, ref: tag ? { tag } : { branch }, secretRef: secretRef ? { name: secretRef } : undefined };
    return { gitRepository: member(GitRepository, { metadata: fluxMetadata(name, props), spec }, defaults?.gitRepository) };
  },
  "FluxGitSource",
  { ...fluxProps, url: true, branch: false, tag: false, secretRef: false },
  ["name"],
);

interface SourceReference {
  kind?: "GitRepository" | "OCIRepository" | "Bucket";
  name: Value<string>;
  namespace?: Value<string>;
}

export interface FluxAppForProps extends FluxObject {
  /** What FluxGitSource returned, a reference, or the name of a GitRepository. */
  source: { gitRepository: GitRepository } | SourceReference | string;
  path: string;
  targetNamespace?: Value<string>;
  /** Default true. */
  prune?: boolean;
  /** Default true. */
  wait?: boolean;
  dependsOn?: Value<string>[];
  timeout?: string;
  suspend?: boolean;
  serviceAccountName?: Value<string>;
  defaults?: Overrides<"kustomization">;
}

function referenceTo(source: FluxAppForProps["source"]): object {
  if (typeof source === "string") return { kind: "GitRepository", name: source };
  if ("gitRepository" in source) {
    const { name, namespace } = source.gitRepository.props.metadata as Named;
    return { kind: "GitRepository", name, namespace };
  }
  const { kind = "GitRepository", name, namespace } = source;
  return { kind, name, namespace };
}

/** A Kustomization that applies one path of a source. */
export const FluxAppFor = Composite(
  (target: string, props: FluxAppForProps) => {
    const { interval = "10m", path, prune = true, wait = true, targetNamespace, timeout, suspend, serviceAccountName } = props;
    const dependsOn = unlessEmpty(props.dependsOn)?.map((name) => ({ name }));
    const sourceRef = referenceTo(props.source);
    const spec = { interval, path, prune, wait, sourceRef, targetNamespace, dependsOn, timeout, suspend, serviceAccountName };
    return { kustomization: member(Kustomization, { metadata: fluxMetadata(target, props), spec }, props.defaults?.kustomization) };
  },
  "FluxAppFor",
  {
    ...fluxProps, source: true, path: true, targetNamespace: false, prune: false, wait: false, dependsOn: false, timeout: false,
    suspend: false, serviceAccountName: false,
  },
  ["target"],
);
