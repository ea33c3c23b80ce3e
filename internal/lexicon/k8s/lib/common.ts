// The parts that the workload composites share.

export type Labels = Record<string, string>;

export interface Named {
  name: string;
  namespace?: string;
  labels?: Labels;
}

export interface InitContainer {
  name: string;
  image: string;
  command?: string[];
  args?: string[];
}

export interface SecurityContext {
  runAsNonRoot?: boolean;
  readOnlyRootFilesystem?: boolean;
  runAsUser?: number;
  runAsGroup?: number;
  allowPrivilegeEscalation?: boolean;
  capabilities?: { add?: string[]; drop?: string[] };
  seccompProfile?: { type: string; localhostProfile?: string };
}

export interface PodProps extends Named {
  image: string;
  env?: { name: string; value: string }[];
  initContainers?: InitContainer[];
  securityContext?: SecurityContext;
  terminationGracePeriodSeconds?: number;
  priorityClassName?: string;
}

export const podProps = {
  name: true,
  image: true,
  namespace: false,
  labels: false,
  env: false,
  initContainers: false,
  securityContext: false,
  terminationGracePeriodSeconds: false,
  priorityClassName: false,
} as const;

export function selector(name: string): Labels {
  return { "app.kubernetes.io/name": name };
}

export function metadata({ name, namespace, labels }: Named, component: string): Named {
  return {
    name,
    namespace,
    labels: { ...selector(name), "app.kubernetes.io/managed-by": "chant", ...labels, "app.kubernetes.io/component": component },
  };
}

export function unlessEmpty<T>(items: T[]): T[] | undefined {
  return items.length > 0 ? items : undefined;
}

/** A pod template of one container, with the given additions to that container and to the pod. */
export function podTemplate(props: PodProps, container: object, pod: object = {}): object {
  return {
    metadata: { labels: { ...selector(props.name), ...props.labels } },
    spec: {
      containers: [{ name: props.name, image: props.image, ...container, env: props.env, securityContext: props.securityContext }],
      initContainers: props.initContainers?.map(({ name, image, command, args }) => ({ name, image, command, args })),
      terminationGracePeriodSeconds: props.terminationGracePeriodSeconds,
      priorityClassName: props.priorityClassName,
      ...pod,
    },
  };
}

/** The port and probes of a container that serves HTTP. */
export function httpServer(port: number, livenessPath: string, readinessPath: string): object {
  return {
    ports: [{ containerPort: port, name: "http" }],
    livenessProbe: { httpGet: { path: livenessPath, port }, initialDelaySeconds: 10, periodSeconds: 10 },
    readinessProbe: { httpGet: { path: readinessPath, port }, initialDelaySeconds: 5, periodSeconds: 5 },
  };
}

export function deploymentOf(props: Named, replicas: number, template: object): object {
  return { metadata: metadata(props, "server"), spec: { replicas, selector: { matchLabels: selector(props.name) }, template } };
}

export function httpServiceOf(props: Named, targetPort: number): object {
  return {
    metadata: metadata(props, "server"),
    spec: { selector: selector(props.name), ports: [{ port: 80, targetPort, protocol: "TCP", name: "http" }], type: "ClusterIP" },
  };
}

export function budgetOf(props: Named, minAvailable: number | string): object {
  return { metadata: metadata(props, "disruption-budget"), spec: { minAvailable, selector: { matchLabels: selector(props.name) } } };
}
