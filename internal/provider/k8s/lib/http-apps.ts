// HTTP servers that each add one thing to a Deployment and its Service.

import { Composite, type Value } from "@intentius/chant";
import { ConfigMap, NetworkPolicy, PrometheusRule, ServiceMonitor } from "@intentius/chant-lexicon-k8s/generated/index";
import { configMapOf, member, metadata, selector, unlessEmpty, type Labels, type Named, type Overrides } from "./common";
import { httpContainer, httpMembers, httpProps, initContainersOf, type EnvVariable, type HttpWorkload, type InitContainer } from "./pods";

export interface ConfiguredAppProps extends HttpWorkload {
  /** Adds a ConfigMap, which is mounted if configMountPath is given. */
  configData?: Labels;
  configMountPath?: string;
  /** An existing Secret, which is mounted if secretMountPath is given. */
  secretName?: Value<string>;
  secretMountPath?: string;
  envFrom?: { configMapRef?: Value<string>; secretRef?: Value<string> };
  initContainers?: InitContainer[];
  defaults?: Overrides<"deployment" | "service" | "configMap" | "container">;
}

function configuredPod(props: ConfiguredAppProps, port: Value<number>): object {
  const { configMountPath, secretName, secretMountPath, envFrom } = props;
  const volumes: object[] = [];
  const mounts: object[] = [];
  const sources: object[] = [];
  if (props.configData && configMountPath) {
    volumes.push({ name: "config", configMap: { name: `${props.name}-config` } });
    mounts.push({ name: "config", mountPath: configMountPath, readOnly: true });
  }
  if (secretName && secretMountPath) {
    volumes.push({ name: "secret", secret: { secretName } });
    mounts.push({ name: "secret", mountPath: secretMountPath, readOnly: true });
  }
  if (envFrom?.configMapRef) sources.push({ configMapRef: { name: envFrom.configMapRef } });
  if (envFrom?.secretRef) sources.push({ secretRef: { name: envFrom.secretRef } });
  return {
    containers: [httpContainer(props, port, { envFrom: unlessEmpty(sources), volumeMounts: unlessEmpty(mounts) })],
    volumes: unlessEmpty(volumes),
    initContainers: initContainersOf(props.initContainers),
  };
}

/** An HTTP server that reads a ConfigMap and a Secret, as files or as its environment. */
export const ConfiguredApp = Composite(
  (props: ConfiguredAppProps) => {
    const { port = 80, configData, defaults } = props;
    return {
      ...httpMembers(props, port, configuredPod(props, port)),
      ...(configData ? { configMap: member(ConfigMap, configMapOf(props, configData), defaults?.configMap) } : {}),
    };
  },
  "ConfiguredApp",
  {
    ...httpProps, configData: false, configMountPath: false, secretName: false, secretMountPath: false, envFrom: false,
    initContainers: false,
  },
);

interface Sidecar {
  name: string;
  image: Value<string>;
  ports?: { containerPort: number; name?: string }[];
  resources?: { limits?: { cpu?: string; memory?: string }; requests?: { cpu?: string; memory?: string } };
  env?: EnvVariable[];
}

export interface SidecarAppProps extends HttpWorkload {
  sidecars: Sidecar[];
  initContainers?: InitContainer[];
  /** Volumes of the pod. No container mounts them. */
  sharedVolumes?: { name: string; emptyDir?: object; configMapName?: Value<string> }[];
  defaults?: Overrides<"deployment" | "service" | "container">;
}

/** An HTTP server whose pod runs further containers. */
export const SidecarApp = Composite(
  (props: SidecarAppProps) => {
    const { port = 80 } = props;
    const sidecars = props.sidecars.map(({ name, image, ports, resources, env }) => ({ name, image, ports, resources, env }));
    return httpMembers(props, port, {
      containers: [httpContainer(props, port), ...sidecars],
      initContainers: initContainersOf(props.initContainers),
      volumes: props.sharedVolumes?.map(({ name, emptyDir = {}, configMapName }) =>
        configMapName ? { name, configMap: { name: configMapName } } : { name, emptyDir },
      ),
    });
  },
  "SidecarApp",
  { ...httpProps, sidecars: true, initContainers: false, sharedVolumes: false },
);

interface AlertRule {
  name: string;
  expr: string;
  for?: string;
  severity?: string;
  annotations?: Labels;
}

export interface MonitoredServiceProps extends HttpWorkload {
  /** Default 9090. If it equals port, nothing is scraped. */
  metricsPort?: number;
  metricsPath?: string;
  scrapeInterval?: string;
  /** Adds a PrometheusRule. */
  alertRules?: AlertRule[];
  defaults?: Overrides<"deployment" | "service" | "serviceMonitor" | "prometheusRule" | "container">;
}

function alertsOf(app: Named, alerts: AlertRule[]): object {
  const rules = alerts.map(({ name, expr, for: duration, severity, annotations }) => ({
    alert: name,
    expr,
    for: duration,
    labels: { severity },
    annotations,
  }));
  return { metadata: metadata(app, "monitoring", `${app.name}-alerts`), spec: { groups: [{ name: `${app.name}.rules`, rules }] } };
}

/** An HTTP server that Prometheus scrapes. */
export const MonitoredService = Composite(
  (props: MonitoredServiceProps) => {
    const { port = 80, metricsPort = 9090, metricsPath = "/metrics", scrapeInterval = "30s", alertRules, defaults } = props;
    const ownPort = metricsPort !== port;
    const ports = [{ containerPort: port, name: "http" }, ...(ownPort ? [{ containerPort: metricsPort, name: "metrics" }] : [])];
    const servicePorts = ownPort ? [{ port: metricsPort, targetPort: metricsPort, protocol: "TCP", name: "metrics" }] : [];
    const spec = {
      selector: { matchLabels: selector(props.name) },
      endpoints: [{ port: "metrics", path: metricsPath, interval: scrapeInterval }],
    };
    return {
      ...httpMembers(props, port, { containers: [httpContainer(props, port, { ports })] }, servicePorts),
      serviceMonitor: member(ServiceMonitor, { metadata: metadata(props, "monitoring"), spec }, defaults?.serviceMonitor),
      ...(alertRules?.length ? { prometheusRule: member(PrometheusRule, alertsOf(props, alertRules), defaults?.prometheusRule) } : {}),
    };
  },
  "MonitoredService",
  { ...httpProps, metricsPort: false, metricsPath: false, scrapeInterval: false, alertRules: false },
);

interface Peer {
  podSelector?: Labels;
  namespaceSelector?: Labels;
}

export interface NetworkIsolatedAppProps extends HttpWorkload {
  allowIngressFrom?: Peer[];
  allowEgressTo?: (Peer & { ports?: { port: number; protocol?: string }[] })[];
  defaults?: Overrides<"deployment" | "service" | "networkPolicy" | "container">;
}

function peerOf({ podSelector, namespaceSelector }: Peer): object {
  return {
    podSelector: podSelector && { matchLabels: podSelector },
    namespaceSelector: namespaceSelector && { matchLabels: namespaceSelector },
  };
}

function isolationOf(props: NetworkIsolatedAppProps, containerPort: Value<number>): object {
  const { name, allowIngressFrom, allowEgressTo } = props;
  return {
    metadata: metadata(props, "network-policy", `${name}-policy`),
    spec: {
      podSelector: { matchLabels: selector(name) },
      ingress: allowIngressFrom && [{ from: allowIngressFrom.map(peerOf), ports: [{ port: containerPort, protocol: "TCP" }] }],
      egress: allowEgressTo?.map((peer) => ({
        to: [peerOf(peer)],
        ports: peer.ports?.map(({ port, protocol = "TCP" }) => ({ port, protocol })),
      })),
      policyTypes: unlessEmpty([...(allowIngressFrom ? ["Ingress"] : []), ...(allowEgressTo ? ["Egress"] : [])]),
    },
  };
}

/** An HTTP server that talks only to the peers listed. */
export const NetworkIsolatedApp = Composite(
  (props: NetworkIsolatedAppProps) => {
    const { port = 80, defaults } = props;
    return {
      ...httpMembers(props, port, { containers: [httpContainer(props, port)] }),
      networkPolicy: member(NetworkPolicy, isolationOf(props, port), defaults?.networkPolicy),
    };
  },
  "NetworkIsolatedApp",
  { ...httpProps, allowIngressFrom: false, allowEgressTo: false },
);
