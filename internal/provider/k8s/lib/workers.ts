// Workloads that serve no requests.

import { Composite, type Value } from "@intentius/chant";
import { ConfigMap, CronJob, Deployment, HorizontalPodAutoscaler, Job } from "@intentius/chant-lexicon-k8s/generated/index";
import { configMapOf, member, metadata, unlessEmpty, type Labels, type Overrides } from "./common";
import {
  autoscalerOf, budgetMember, commandProps, containerOf, deploymentOf, disruptionOf, disruptionProps, podTemplate, resourcesOf, sizeProps,
  workloadProps, type Autoscaling, type Commanded, type Disruptable, type Sized, type Workload,
} from "./pods";
import { accessMembers, type AccessMember, type AccessRule } from "./rbac";

interface Worker extends Workload, Commanded {
  rbacRules?: AccessRule[];
}

const workerProps = { ...workloadProps, ...commandProps, rbacRules: false } as const;

const listPods: AccessRule[] = [{ apiGroups: [""], resources: ["pods"], verbs: ["get", "list"] }];

function workerPod(app: Worker, rules: AccessRule[], container: object): object {
  return {
    serviceAccountName: rules.length > 0 ? `${app.name}-sa` : undefined,
    containers: [containerOf(app, { command: app.command, args: app.args, ...container })],
  };
}

export interface WorkerPoolProps extends Worker, Sized, Disruptable {
  /** Default 1. Ignored with autoscaling. */
  replicas?: Value<number>;
  /** Adds a ConfigMap, which becomes the container's environment. */
  config?: Labels;
  autoscaling?: Autoscaling;
  defaults?: Overrides<"deployment" | AccessMember | "configMap" | "hpa" | "pdb" | "container">;
}

/** A Deployment without a Service. An empty rbacRules leaves its service account out. */
export const WorkerPool = Composite(
  (props: WorkerPoolProps) => {
    const { replicas = 1, config, autoscaling, defaults } = props;
    const { rbacRules = [{ apiGroups: [""], resources: ["secrets", "configmaps"], verbs: ["get"] }] } = props;
    const envFrom = config && [{ configMapRef: { name: `${props.name}-config` } }];
    const pod = workerPod(props, rbacRules, { resources: resourcesOf(props), envFrom });
    const template = podTemplate(props, { ...pod, ...disruptionOf(props) });
    const deployment = deploymentOf(props, "worker", autoscaling ? autoscaling.minReplicas : replicas, template);
    return {
      deployment: member(Deployment, deployment, defaults?.deployment),
      ...(rbacRules.length > 0 ? accessMembers(props, "worker", rbacRules) : {}),
      ...(config ? { configMap: member(ConfigMap, configMapOf(props, config), defaults?.configMap) } : {}),
      ...budgetMember(props),
      ...(autoscaling ? { hpa: member(HorizontalPodAutoscaler, autoscalerOf(props, autoscaling), defaults?.hpa) } : {}),
    };
  },
  "WorkerPool",
  { ...workerProps, ...sizeProps, ...disruptionProps, replicas: false, config: false, autoscaling: false },
);

export interface CronWorkloadProps extends Worker {
  schedule: Value<string>;
  successfulJobsHistoryLimit?: Value<number>;
  failedJobsHistoryLimit?: Value<number>;
  restartPolicy?: string;
  defaults?: Overrides<"cronJob" | AccessMember | "container">;
}

/** A CronJob with a service account of its own. */
export const CronWorkload = Composite(
  (props: CronWorkloadProps) => {
    const { schedule, successfulJobsHistoryLimit = 3, failedJobsHistoryLimit = 1, restartPolicy = "OnFailure", defaults } = props;
    const { rbacRules = listPods } = props;
    const rules = unlessEmpty(rbacRules) ?? listPods;
    const jobTemplate = { spec: { template: { spec: { ...workerPod(props, rules, {}), restartPolicy } } } };
    const spec = { schedule, successfulJobsHistoryLimit, failedJobsHistoryLimit, jobTemplate };
    return {
      cronJob: member(CronJob, { metadata: metadata(props, "worker"), spec }, defaults?.cronJob),
      ...accessMembers(props, "worker", rules),
    };
  },
  "CronWorkload",
  { ...workerProps, schedule: true, successfulJobsHistoryLimit: false, failedJobsHistoryLimit: false, restartPolicy: false },
);

export interface BatchJobProps extends Worker, Sized {
  backoffLimit?: Value<number>;
  ttlSecondsAfterFinished?: Value<number>;
  completions?: Value<number>;
  parallelism?: Value<number>;
  restartPolicy?: string;
  defaults?: Overrides<"job" | AccessMember | "container">;
}

function millicores(cpu: string): number {
  return cpu.endsWith("m") ? parseFloat(cpu) : parseFloat(cpu) * 1000;
}

function bytes(memory: string): number {
  const units: Record<string, number> = { Ki: 2 ** 10, Mi: 2 ** 20, Gi: 2 ** 30, Ti: 2 ** 40, k: 1e3, M: 1e6, G: 1e9, T: 1e12 };
  const match = memory.match(/^([\d.]+(?:[eE][+-]?\d+)?)([KMGT]i|[kMGT])?$/);
  return match ? Number(match[1]) * (match[2] ? units[match[2]] : 1) : 0;
}

/** The limit, raised to the request if that is larger. */
function covering(request: Value<string>, limit: Value<string>, amount: (quantity: string) => number): Value<string> {
  return typeof request === "string" && typeof limit === "string" && amount(request) > amount(limit) ? request : limit;
}

function jobResources({ cpuRequest = "100m", memoryRequest = "128Mi", cpuLimit = "500m", memoryLimit = "256Mi" }: Sized): object {
  return {
    limits: { cpu: covering(cpuRequest, cpuLimit, millicores), memory: covering(memoryRequest, memoryLimit, bytes) },
    requests: { cpu: cpuRequest, memory: memoryRequest },
  };
}

/** A Job that runs once. An empty rbacRules leaves its service account out. */
export const BatchJob = Composite(
  (props: BatchJobProps) => {
    const { backoffLimit = 6, completions = 1, parallelism = 1, restartPolicy = "OnFailure", rbacRules = listPods, defaults } = props;
    const template = podTemplate(props, { ...workerPod(props, rbacRules, { resources: jobResources(props) }), restartPolicy });
    const spec = { backoffLimit, completions, parallelism, ttlSecondsAfterFinished: props.ttlSecondsAfterFinished, template };
    return {
      job: member(Job, { metadata: metadata(props, "batch"), spec }, defaults?.job),
      ...(rbacRules.length > 0 ? accessMembers(props, "batch", rbacRules) : {}),
    };
  },
  "BatchJob",
  {
    ...workerProps, ...sizeProps, backoffLimit: false, ttlSecondsAfterFinished: false, completions: false, parallelism: false,
    restartPolicy: false,
  },
);
