import { Composite, type Value } from "@intentius/chant";
import { APIService, ClusterRole, ClusterRoleBinding, Deployment, Service } from "@intentius/chant-lexicon-k8s/generated/index";
import { addOnProps, clusterMetadata, member, metadata, selector, type AddOn, type Named, type Overrides } from "./common";
import { containerOf, deploymentOf, podTemplate, type Workload } from "./pods";
import { clusterAccessMembers, grant, type ClusterAccessMember } from "./rbac";

export interface MetricsServerProps extends AddOn {
  replicas?: Value<number>;
  defaults?: Overrides<"deployment" | "service" | ClusterAccessMember | "aggregatedClusterRole" | "authDelegatorBinding" | "apiService" | "container">;
}

const securePort = 10250;

function probe(path: string, initialDelaySeconds: number): object {
  return { httpGet: { path, port: securePort, scheme: "HTTPS" }, initialDelaySeconds, periodSeconds: 10, failureThreshold: 3 };
}

function templateOf(app: Workload): object {
  const container = containerOf(app, {
    args: [
      "--cert-dir=/tmp",
      `--secure-port=${securePort}`,
      "--kubelet-preferred-address-types=InternalIP,ExternalIP,Hostname",
      "--kubelet-use-node-status-port",
      "--metric-resolution=15s",
    ],
    ports: [{ containerPort: securePort, name: "https", protocol: "TCP" }],
    resources: { requests: { cpu: "100m", memory: "200Mi" }, limits: { cpu: "100m", memory: "200Mi" } },
    livenessProbe: probe("/livez", 0),
    readinessProbe: probe("/readyz", 20),
    securityContext: { runAsNonRoot: true, readOnlyRootFilesystem: true, allowPrivilegeEscalation: false },
    volumeMounts: [{ name: "tmp-dir", mountPath: "/tmp" }],
  });
  return podTemplate(app, {
    serviceAccountName: `${app.name}-sa`,
    containers: [container],
    volumes: [{ name: "tmp-dir", emptyDir: {} }],
    priorityClassName: "system-cluster-critical",
  });
}

function serviceOf(app: Named): object {
  return {
    metadata: metadata(app, "metrics", app.name, { "kubernetes.io/cluster-service": "true", "kubernetes.io/name": "Metrics-server" }),
    spec: { selector: selector(app.name), ports: [{ port: 443, targetPort: securePort, protocol: "TCP", name: "https" }] },
  };
}

function readerOf(app: Named): object {
  return {
    metadata: clusterMetadata(app, "rbac", `system:${app.name}-aggregated-reader`, {
      "rbac.authorization.k8s.io/aggregate-to-admin": "true",
      "rbac.authorization.k8s.io/aggregate-to-edit": "true",
      "rbac.authorization.k8s.io/aggregate-to-view": "true",
    }),
    rules: [{ apiGroups: ["metrics.k8s.io"], resources: ["pods", "nodes"], verbs: ["get", "list", "watch"] }],
  };
}

function apiServiceOf(app: Named): object {
  return {
    metadata: clusterMetadata(app, "metrics", "v1beta1.metrics.k8s.io"),
    spec: {
      service: { name: app.name, namespace: app.namespace },
      group: "metrics.k8s.io",
      version: "v1beta1",
      insecureSkipTLSVerify: true,
      groupPriorityMinimum: 100,
      versionPriority: 100,
    },
  };
}

/** The metrics-server, which autoscalers and kubectl top read from. */
export const MetricsServer = Composite(
  (props: MetricsServerProps) => {
    const { name = "metrics-server", namespace = "kube-system", image = "registry.k8s.io/metrics-server/metrics-server:v0.7.2" } = props;
    const { replicas = 1, defaults } = props;
    const app = { ...props, name, namespace, image };
    const rules = [
      { apiGroups: [""], resources: ["pods", "nodes", "namespaces", "configmaps"], verbs: ["get", "list", "watch"] },
      { apiGroups: [""], resources: ["nodes/metrics", "nodes/stats"], verbs: ["get"] },
    ];
    const delegation = {
      metadata: clusterMetadata(app, "rbac", `${name}:system:auth-delegator`),
      ...grant(app, `${name}-sa`, "ClusterRole", "system:auth-delegator"),
    };
    return {
      deployment: member(Deployment, deploymentOf(app, "metrics", replicas, templateOf(app)), defaults?.deployment),
      service: member(Service, serviceOf(app), defaults?.service),
      ...clusterAccessMembers(app, "metrics", rules, {}, `system:${name}`, `system:${name}`),
      aggregatedClusterRole: member(ClusterRole, readerOf(app), defaults?.aggregatedClusterRole),
      authDelegatorBinding: member(ClusterRoleBinding, delegation, defaults?.authDelegatorBinding),
      apiService: member(APIService, apiServiceOf(app), defaults?.apiService),
    };
  },
  "MetricsServer",
  { ...addOnProps, replicas: false },
);
