// The parts that the workload composites share.

import { mergeDefaults, type Value } from "@intentius/chant";
import { Deployment, PodDisruptionBudget, Service } from "@intentius/chant-lexicon-k8s/generated/index";
import { member, metadata, namedProps, selector, type Labels, type Named, type Overrides } from "./common";

export interface EnvVariable {
  name: string;
  value?: Value<string>;
  valueFrom?: object;
}

export interface InitContainer {
  name: string;
  image: Value<string>;
  command?: string[];
  args?: string[];
}

export interface ContainerSecurity {
  runAsNonRoot?: boolean;
  readOnlyRootFilesystem?: boolean;
  runAsUser?: number;
  runAsGroup?: number;
  allowPrivilegeEscalation?: boolean;
  capabilities?: { add?: string[]; drop?: string[] };
  seccompProfile?: { type: string; localhostProfile?: string };
}

export interface Workload extends Named {
  image: Value<string>;
  env?: EnvVariable[];
  securityContext?: ContainerSecurity;
  defaults?: Overrides<"container">;
}

export const workloadProps = { ...namedProps, image: true, env: false, securityContext: false } as const;

export interface Sized {
  cpuRequest?: Value<string>;
  memoryRequest?: Value<string>;
  cpuLimit?: Value<string>;
  memoryLimit?: Value<string>;
}

export const sizeProps = { cpuRequest: false, memoryRequest: false, cpuLimit: false, memoryLimit: false } as const;

export interface Commanded {
  command?: string[];
  args?: string[];
}

export const commandProps = { command: false, args: false } as const;

export interface Disruptable {
  /** The disruption budget: a number of pods, or a percentage. */
  minAvailable?: Value<number | string>;
  terminationGracePeriodSeconds?: Value<number>;
  priorityClassName?: Value<string>;
}

export const disruptionProps = { minAvailable: false, terminationGracePeriodSeconds: false, priorityClassName: false } as const;

export interface HttpWorkload extends Workload, Sized {
  /** The container's port; default 80. The Service always listens on 80. */
  port?: Value<number>;
  /** Default 2. */
  replicas?: Value<number>;
}

export const httpProps = { ...workloadProps, ...sizeProps, port: false, replicas: false } as const;

export function resourcesOf({ cpuRequest = "100m", memoryRequest = "128Mi", cpuLimit = "500m", memoryLimit = "256Mi" }: Sized): object {
  return { limits: { cpu: cpuLimit, memory: memoryLimit }, requests: { cpu: cpuRequest, memory: memoryRequest } };
}

/** The workload's own container. The overrides of a member cannot reach it, since a merge joins lists. */
export function containerOf(app: Workload, fields: object): object {
  const container = { name: app.name, image: app.image, env: app.env, securityContext: app.securityContext, ...fields };
  return mergeDefaults(container, app.defaults?.container);
}

export function podTemplate(app: Named, spec: object, labels?: Labels): object {
  return { metadata: { labels: { "app.kubernetes.io/name": app.name, ...app.labels, ...labels } }, spec };
}

export function initContainersOf(containers: InitContainer[] | undefined): object[] | undefined {
  return containers?.map(({ name, image, command, args }) => ({ name, image, command, args }));
}

export function disruptionOf({ terminationGracePeriodSeconds, priorityClassName }: Disruptable): object {
  return { terminationGracePeriodSeconds, priorityClassName };
}

export function httpContainer(app: HttpWorkload, port: Value<number>, fields: object = {}): object {
  return containerOf(app, { ports: [{ containerPort: port, name: "http" }], resources: resourcesOf(app), ...fields });
}

export function probes(port: Value<number>, livenessPath: string, readinessPath: string): object {
  return {
    livenessProbe: { httpGet: { path: livenessPath, port }, initialDelaySeconds: 10, periodSeconds: 10 },
    readinessProbe: { httpGet: { path: readinessPath, port }, initialDelaySeconds: 5, periodSeconds: 5 },
  };
}

export function deploymentOf(app: Named, component: string, replicas: Value<number>, template: object): object {
  return { metadata: metadata(app, component), spec: { replicas, selector: { matchLabels: selector(app.name) }, template } };
}

/** The Deployment and Service of an HTTP server. */
export function httpMembers(
  app: HttpWorkload & { defaults?: Overrides<"deployment" | "service"> },
  targetPort: Value<number>,
  pod: object,
  morePorts: object[] = [],
): { deployment: Deployment; service: Service } {
  const { replicas = 2, defaults } = app;
  const ports = [{ port: 80, targetPort, protocol: "TCP", name: "http" }, ...morePorts];
  const spec = { selector: selector(app.name), ports, type: "ClusterIP" };
  return {
    deployment: member(Deployment, deploymentOf(app, "server", replicas, podTemplate(app, pod)), defaults?.deployment),
    service: member(Service, { metadata: metadata(app, "server"), spec }, defaults?.service),
  };
}

export function budgetOf(app: Named, minAvailable: Value<number | string>): object {
  return { metadata: metadata(app, "disruption-budget"), spec: { minAvailable, selector: { matchLabels: selector(app.name) } } };
}

/** A disruption budget, if minAvailable asks for one. */
export function budgetMember(app: Named & Disruptable & { defaults?: Overrides<"pdb"> }): { pdb?: PodDisruptionBudget } {
  return app.minAvailable === undefined ? {} : { pdb: member(PodDisruptionBudget, budgetOf(app, app.minAvailable), app.defaults?.pdb) };
}

export interface Autoscaling {
  minReplicas: Value<number>;
  maxReplicas: Value<number>;
  /** Default 70. */
  targetCPUPercent?: Value<number>;
}

export function autoscalerOf(app: Named, scaling: Autoscaling, targetMemoryPercent?: Value<number>): object {
  const { minReplicas, maxReplicas, targetCPUPercent = 70 } = scaling;
  const utilization = (name: string, averageUtilization: Value<number>): object => ({
    type: "Resource",
    resource: { name, target: { type: "Utilization", averageUtilization } },
  });
  const metrics = [utilization("cpu", targetCPUPercent)];
  if (targetMemoryPercent !== undefined) metrics.push(utilization("memory", targetMemoryPercent));
  return {
    metadata: metadata(app, "autoscaler"),
    spec: { scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name: app.name }, minReplicas, maxReplicas, metrics },
  };
}
