import { Composite, type Value } from "@intentius/chant";
import { HorizontalPodAutoscaler, PodDisruptionBudget } from "@intentius/chant-lexicon-k8s/generated/index";
import { member, selector, unlessEmpty, type Overrides } from "./common";
import {
  autoscalerOf, budgetOf, disruptionOf, disruptionProps, httpContainer, httpMembers, initContainersOf, probes, sizeProps, workloadProps,
  type Disruptable, type HttpWorkload, type InitContainer,
} from "./pods";

export interface AutoscaledServiceProps extends Omit<HttpWorkload, "replicas">, Disruptable {
  /** Default 2. */
  minReplicas?: Value<number>;
  maxReplicas: Value<number>;
  /** Default 70. */
  targetCPUPercent?: Value<number>;
  targetMemoryPercent?: Value<number>;
  cpuRequest: Value<string>;
  memoryRequest: Value<string>;
  topologySpread?: boolean | { maxSkew?: number; topologyKey?: string };
  livenessPath?: string;
  readinessPath?: string;
  initContainers?: InitContainer[];
  serviceAccountName?: Value<string>;
  volumes?: object[];
  volumeMounts?: object[];
  /** Paths at which to mount an empty folder. */
  tmpDirs?: string[];
  defaults?: Overrides<"deployment" | "service" | "hpa" | "pdb" | "container">;
}

function spreadConstraints({ name, topologySpread }: AutoscaledServiceProps): object[] | undefined {
  if (!topologySpread) return undefined;
  const { maxSkew = 1, topologyKey = "topology.kubernetes.io/zone" } = topologySpread === true ? {} : topologySpread;
  return [{ maxSkew, topologyKey, whenUnsatisfiable: "DoNotSchedule", labelSelector: { matchLabels: selector(name) } }];
}

function podOf(props: AutoscaledServiceProps, port: Value<number>): object {
  const { livenessPath = "/healthz", readinessPath = "/readyz", volumes = [], volumeMounts = [], tmpDirs = [] } = props;
  const container = httpContainer(props, port, {
    ...probes(port, livenessPath, readinessPath),
    resources: {
      requests: { cpu: props.cpuRequest, memory: props.memoryRequest },
      limits: props.cpuLimit || props.memoryLimit ? { cpu: props.cpuLimit, memory: props.memoryLimit } : undefined,
    },
    volumeMounts: unlessEmpty([...volumeMounts, ...tmpDirs.map((mountPath, i) => ({ name: `tmp-${i}`, mountPath }))]),
  });
  return {
    containers: [container],
    initContainers: initContainersOf(props.initContainers),
    ...disruptionOf(props),
    topologySpreadConstraints: spreadConstraints(props),
    serviceAccountName: props.serviceAccountName,
    volumes: unlessEmpty([...volumes, ...tmpDirs.map((_, i) => ({ name: `tmp-${i}`, emptyDir: {} }))]),
  };
}

/** An HTTP Deployment and its Service, scaled on load and guarded by a disruption budget. */
export const AutoscaledService = Composite(
  (props: AutoscaledServiceProps) => {
    const { port = 80, minReplicas = 2, minAvailable = 1, defaults } = props;
    return {
      ...httpMembers({ ...props, replicas: minReplicas }, port, podOf(props, port)),
      hpa: member(HorizontalPodAutoscaler, autoscalerOf(props, { ...props, minReplicas }, props.targetMemoryPercent), defaults?.hpa),
      pdb: member(PodDisruptionBudget, budgetOf(props, minAvailable), defaults?.pdb),
    };
  },
  "AutoscaledService",
  {
    ...workloadProps, ...sizeProps, ...disruptionProps, maxReplicas: true, cpuRequest: true, memoryRequest: true, port: false,
    minReplicas: false, targetCPUPercent: false, targetMemoryPercent: false, topologySpread: false, livenessPath: false,
    readinessPath: false, initContainers: false, serviceAccountName: false, volumes: false, volumeMounts: false, tmpDirs: false,
  },
);
