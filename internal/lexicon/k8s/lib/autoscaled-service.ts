import { Composite, mergeDefaults } from "@intentius/chant";
import { Deployment, HorizontalPodAutoscaler, PodDisruptionBudget, Service } from "@intentius/chant-lexicon-k8s/generated/index";
import { budgetOf, deploymentOf, httpServer, httpServiceOf, metadata, podProps, podTemplate, selector, unlessEmpty, type PodProps } from "./common";

export interface AutoscaledServiceProps extends PodProps {
  port?: number;
  minReplicas?: number;
  maxReplicas: number;
  targetCPUPercent?: number;
  targetMemoryPercent?: number;
  minAvailable?: number | string;
  cpuRequest: string;
  memoryRequest: string;
  cpuLimit?: string;
  memoryLimit?: string;
  topologySpread?: boolean | { maxSkew?: number; topologyKey?: string };
  livenessPath?: string;
  readinessPath?: string;
  serviceAccountName?: string;
  volumes?: object[];
  volumeMounts?: object[];
  tmpDirs?: string[];
  defaults?: { deployment?: object; service?: object; hpa?: object; pdb?: object };
}

function spreadConstraints({ name, topologySpread }: AutoscaledServiceProps): object[] | undefined {
  if (!topologySpread) return undefined;
  const { maxSkew = 1, topologyKey = "topology.kubernetes.io/zone" } = topologySpread === true ? {} : topologySpread;
  return [{ maxSkew, topologyKey, whenUnsatisfiable: "DoNotSchedule", labelSelector: { matchLabels: selector(name) } }];
}

function templateOf(props: AutoscaledServiceProps, port: number): object {
  const { livenessPath = "/healthz", readinessPath = "/readyz", volumes = [], volumeMounts = [], tmpDirs = [], cpuLimit, memoryLimit } = props;
  const container = {
    ...httpServer(port, livenessPath, readinessPath),
    resources: {
      requests: { cpu: props.cpuRequest, memory: props.memoryRequest },
      limits: cpuLimit || memoryLimit ? { cpu: cpuLimit, memory: memoryLimit } : undefined,
    },
    volumeMounts: unlessEmpty([...volumeMounts, ...tmpDirs.map((mountPath, i) => ({ name: `tmp-${i}`, mountPath }))]),
  };
  return podTemplate(props, container, {
    topologySpreadConstraints: spreadConstraints(props),
    serviceAccountName: props.serviceAccountName,
    volumes: unlessEmpty([...volumes, ...tmpDirs.map((_, i) => ({ name: `tmp-${i}`, emptyDir: {} }))]),
  });
}

function autoscalerOf(props: AutoscaledServiceProps, minReplicas: number): object {
  const { name, maxReplicas, targetCPUPercent = 70, targetMemoryPercent } = props;
  const utilization = (resource: string, averageUtilization: number): object => ({
    type: "Resource",
    resource: { name: resource, target: { type: "Utilization", averageUtilization } },
  });
  const metrics = [utilization("cpu", targetCPUPercent)];
  if (targetMemoryPercent !== undefined) metrics.push(utilization("memory", targetMemoryPercent));
  return {
    metadata: metadata(props, "autoscaler"),
    spec: { scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name }, minReplicas, maxReplicas, metrics },
  };
}

/** An HTTP Deployment and its Service, scaled on load and guarded by a disruption budget. */
export const AutoscaledService = Composite(
  (props: AutoscaledServiceProps) => {
    const { port = 80, minReplicas = 2, minAvailable = 1, defaults } = props;
    return {
      deployment: new Deployment(mergeDefaults(deploymentOf(props, minReplicas, templateOf(props, port)), defaults?.deployment)),
      service: new Service(mergeDefaults(httpServiceOf(props, port), defaults?.service)),
      hpa: new HorizontalPodAutoscaler(mergeDefaults(autoscalerOf(props, minReplicas), defaults?.hpa)),
      pdb: new PodDisruptionBudget(mergeDefaults(budgetOf(props, minAvailable), defaults?.pdb)),
    };
  },
  "AutoscaledService",
  {
    ...podProps, maxReplicas: true, cpuRequest: true, memoryRequest: true, port: false, minReplicas: false, targetCPUPercent: false,
    targetMemoryPercent: false, minAvailable: false, cpuLimit: false, memoryLimit: false, topologySpread: false, livenessPath: false,
    readinessPath: false, serviceAccountName: false, volumes: false, volumeMounts: false, tmpDirs: false, defaults: false,
  },
);
