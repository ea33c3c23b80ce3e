import { Composite, type Value } from "@intentius/chant";
import { ConfigMap, DaemonSet } from "@intentius/chant-lexicon-k8s/generated/index";
import { configMapOf, member, metadata, selector, unlessEmpty, type Labels, type Overrides } from "./common";
import { containerOf, podTemplate, resourcesOf, sizeProps, workloadProps, type Sized, type Workload } from "./pods";
import { clusterAccessMembers, type AccessRule, type CloudIdentity, type ClusterAccessMember } from "./rbac";

export type AgentOverrides = Overrides<"container" | "daemonSet" | ClusterAccessMember | "configMap">;

/** A DaemonSet of one container, and its access to the cluster. */
export function agentMembers(
  app: Workload & { defaults?: AgentOverrides },
  container: object,
  pod: object,
  rules: AccessRule[],
  identity: CloudIdentity = {},
): { daemonSet: DaemonSet } & ReturnType<typeof clusterAccessMembers> {
  const template = podTemplate(app, {
    serviceAccountName: `${app.name}-sa`,
    containers: [containerOf(app, container)],
    tolerations: [{ operator: "Exists" }],
    ...pod,
  });
  const spec = { selector: { matchLabels: selector(app.name) }, template };
  return {
    daemonSet: member(DaemonSet, { metadata: metadata(app, "agent"), spec }, app.defaults?.daemonSet),
    ...clusterAccessMembers(app, "agent", rules, identity),
  };
}

export function agentResources({ cpuRequest = "50m", memoryRequest = "64Mi", cpuLimit = "200m", memoryLimit = "128Mi" }: Sized): object {
  return resourcesOf({ cpuRequest, memoryRequest, cpuLimit, memoryLimit });
}

export function configVolume(name: string): object {
  return { name: "config", configMap: { name: `${name}-config` } };
}

export interface NodeAgentProps extends Workload, Sized {
  /** A port named metrics. */
  port?: Value<number>;
  /** Mounted read-only unless readOnly is false. */
  hostPaths?: { name: string; hostPath: string; mountPath: string; readOnly?: boolean }[];
  /** Adds a ConfigMap, mounted at /etc/<name>. */
  config?: Labels;
  rbacRules: AccessRule[];
  /** Default true. */
  tolerateAllTaints?: boolean;
  defaults?: AgentOverrides;
}

/** A pod on every node, with access to the cluster and to the node's files. Give it a namespace, which its binding needs. */
export const NodeAgent = Composite(
  (props: NodeAgentProps) => {
    const { name, port, hostPaths = [], config, tolerateAllTaints = true, defaults } = props;
    const volumes: object[] = hostPaths.map((volume) => ({ name: volume.name, hostPath: { path: volume.hostPath } }));
    const mounts: object[] = hostPaths.map(({ name, mountPath, readOnly = true }) => ({ name, mountPath, readOnly }));
    if (config) {
      volumes.push(configVolume(name));
      mounts.push({ name: "config", mountPath: `/etc/${name}`, readOnly: true });
    }
    const ports = port ? [{ containerPort: port, name: "metrics" }] : undefined;
    const container = { ports, resources: agentResources(props), volumeMounts: unlessEmpty(mounts) };
    const pod = { volumes: unlessEmpty(volumes), ...(tolerateAllTaints ? {} : { tolerations: undefined }) };
    return {
      ...agentMembers(props, container, pod, props.rbacRules),
      ...(config ? { configMap: member(ConfigMap, configMapOf(props, config), defaults?.configMap) } : {}),
    };
  },
  "NodeAgent",
  { ...workloadProps, ...sizeProps, rbacRules: true, port: false, hostPaths: false, config: false, tolerateAllTaints: false },
);
