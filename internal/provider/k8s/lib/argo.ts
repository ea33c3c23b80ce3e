// Argo CD applications and clusters.

import { Composite, type Value } from "@intentius/chant";
import { Application, ApplicationSet, Secret } from "@intentius/chant-lexicon-k8s/generated/index";
import { commonLabels, member, unlessBlank, unlessEmpty, type Labels, type Overrides } from "./common";

interface ArgoObject {
  /** Where Argo CD runs; default argocd. */
  argoNamespace?: string;
  labels?: Labels;
}

interface ArgoDestination {
  server?: string;
  name?: string;
  namespace: Value<string>;
}

interface Synced extends ArgoObject {
  repo: string;
  /** Default HEAD. */
  targetRevision?: string;
  project?: Value<string>;
  /** Replaces the default whole, which heals, creates the namespace and does not prune. */
  syncPolicy?: { automated?: { prune?: boolean; selfHeal?: boolean }; syncOptions?: string[] };
}

const argoProps = { argoNamespace: false, labels: false, defaults: false } as const;
const syncProps = { ...argoProps, repo: true, targetRevision: false, project: false, syncPolicy: false } as const;

function argoMetadata(name: string, { argoNamespace = "argocd", labels }: ArgoObject): object {
  return { name, namespace: argoNamespace, labels: commonLabels({ name, labels }) };
}

function applicationSpec(props: Synced, path: string, targetRevision: string, destination: ArgoDestination): object {
  const { project = "default", syncPolicy = { automated: { prune: false, selfHeal: true }, syncOptions: ["CreateNamespace=true"] } } = props;
  const { automated, syncOptions } = syncPolicy;
  return {
    project,
    source: { repoURL: props.repo, path, targetRevision },
    destination: { server: destination.server, name: destination.name, namespace: destination.namespace },
    syncPolicy: unlessBlank({
      automated: automated && { prune: automated.prune, selfHeal: automated.selfHeal },
      syncOptions: unlessEmpty(syncOptions),
    }),
  };
}

export interface ArgoAppForProps extends Synced {
  path: string;
  /** By default, the namespace named after the target in Argo CD's own cluster. */
  destination?: ArgoDestination;
  defaults?: Overrides<"application">;
}

/** An Application that syncs one path of a repository. */
export const ArgoAppFor = Composite(
  (target: string, props: ArgoAppForProps) => {
    const { path, targetRevision = "HEAD", destination = { server: "https://kubernetes.default.svc", namespace: target } } = props;
    const application = { metadata: argoMetadata(target, props), spec: applicationSpec(props, path, targetRevision, destination) };
    return { application: member(Application, application, props.defaults?.application) };
  },
  "ArgoAppFor",
  { ...syncProps, path: true, destination: false },
  ["target"],
);

export interface ArgoAppSetForRegionsProps extends Synced {
  name: string;
  /** For the regions that name no path of their own. */
  path?: string;
  defaults?: Overrides<"applicationSet">;
}

type RegionMapper = (region: string) => ArgoDestination & { path?: string; targetRevision?: string };

/** An ApplicationSet with one Application for each region. */
export const ArgoAppSetForRegions = Composite(
  (regions: readonly string[], mapper: RegionMapper, props: ArgoAppSetForRegionsProps) => {
    const elements = regions.map((region) => {
      const { server, name, namespace, path = props.path, targetRevision = props.targetRevision ?? "HEAD" } = mapper(region);
      if (path === undefined) throw new Error(`the region "${region}" has no path: return one from the mapper, or give the prop "path"`);
      return { region, server, clusterName: name, namespace, path, targetRevision };
    });
    const cluster = elements.every(({ server }) => server !== undefined) ? { server: "{{server}}" } : { name: "{{clusterName}}" };
    const template = {
      metadata: { name: `{{region}}-${props.name}` },
      spec: applicationSpec(props, "{{path}}", "{{targetRevision}}", { ...cluster, namespace: "{{namespace}}" }),
    };
    const set = { metadata: argoMetadata(props.name, props), spec: { generators: [{ list: { elements } }], template } };
    return { applicationSet: member(ApplicationSet, set, props.defaults?.applicationSet) };
  },
  "ArgoAppSetForRegions",
  { ...syncProps, name: true, path: false },
  ["regions", "mapper"],
);

export interface RegisterArgoClusterProps extends ArgoObject {
  name: string;
  server: string;
  /** How to connect: an object, or its JSON. */
  config?: object | string;
  defaults?: Overrides<"secret">;
}

/** The Secret through which Argo CD knows another cluster. */
export const registerArgoCluster = Composite(
  ({ name, server, config, argoNamespace = "argocd", labels, defaults }: RegisterArgoClusterProps) => {
    const secret = {
      metadata: {
        name: `cluster-${name}`,
        namespace: argoNamespace,
        labels: { "argocd.argoproj.io/secret-type": "cluster", "app.kubernetes.io/managed-by": "chant", ...labels },
      },
      type: "Opaque",
      stringData: { name, server, config: typeof config === "object" ? JSON.stringify(config) : config },
    };
    return { secret: member(Secret, secret, defaults?.secret) };
  },
  "registerArgoCluster",
  { ...argoProps, name: true, server: true, config: false },
);
