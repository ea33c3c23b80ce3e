import { Composite, type Value } from "@intentius/chant";
import { LimitRange, Namespace, NetworkPolicy, ResourceQuota } from "@intentius/chant-lexicon-k8s/generated/index";
import { asText, clusterMetadata, member, metadata, unlessBlank, type Named, type Overrides } from "./common";

export interface NamespaceEnvProps extends Omit<Named, "namespace"> {
  cpuQuota?: Value<string>;
  memoryQuota?: Value<string>;
  maxPods?: number;
  defaultCpuRequest?: Value<string>;
  defaultMemoryRequest?: Value<string>;
  defaultCpuLimit?: Value<string>;
  defaultMemoryLimit?: Value<string>;
  /** Default true. */
  defaultDenyIngress?: boolean;
  defaultDenyEgress?: boolean;
  defaults?: Overrides<"namespace" | "resourceQuota" | "limitRange" | "networkPolicy">;
}

/** A Namespace that denies incoming traffic, with a quota and container defaults if their props are given. */
export const NamespaceEnv = Composite(
  (props: NamespaceEnvProps) => {
    const { name, defaultDenyIngress = true, defaultDenyEgress = false, defaults } = props;
    const inside = (component: string, suffix: string, spec: object): object => ({
      metadata: metadata({ ...props, namespace: name }, component, `${name}-${suffix}`),
      spec,
    });
    const hard = unlessBlank({ "limits.cpu": props.cpuQuota, "limits.memory": props.memoryQuota, pods: asText(props.maxPods) });
    const sizes = unlessBlank({
      default: unlessBlank({ cpu: props.defaultCpuLimit, memory: props.defaultMemoryLimit }),
      defaultRequest: unlessBlank({ cpu: props.defaultCpuRequest, memory: props.defaultMemoryRequest }),
    });
    if (hard && !sizes) {
      console.warn(`NamespaceEnv "${name}" has a quota but no container defaults, so pods that state no limits will be refused`);
    }
    const limitRange = inside("limits", "limits", { limits: [{ type: "Container", ...sizes }] });
    const policyTypes = [...(defaultDenyIngress ? ["Ingress"] : []), ...(defaultDenyEgress ? ["Egress"] : [])];
    const denial = inside("network-policy", "default-deny", { podSelector: {}, policyTypes });
    return {
      namespace: member(Namespace, { metadata: clusterMetadata(props, "namespace") }, defaults?.namespace),
      ...(hard ? { resourceQuota: member(ResourceQuota, inside("quota", "quota", { hard }), defaults?.resourceQuota) } : {}),
      ...(sizes ? { limitRange: member(LimitRange, limitRange, defaults?.limitRange) } : {}),
      ...(policyTypes.length > 0 ? { networkPolicy: member(NetworkPolicy, denial, defaults?.networkPolicy) } : {}),
    };
  },
  "NamespaceEnv",
  {
    name: true, cpuQuota: false, memoryQuota: false, maxPods: false, defaultCpuRequest: false, defaultMemoryRequest: false,
    defaultCpuLimit: false, defaultMemoryLimit: false, defaultDenyIngress: false, defaultDenyEgress: false, labels: false, defaults: false,
  },
);
