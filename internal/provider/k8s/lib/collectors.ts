// OpenTelemetry collectors, one on every node.

import { Composite, type Value } from "@intentius/chant";
import { ConfigMap } from "@intentius/chant-lexicon-k8s/generated/index";
import { addOnProps, configMapOf, member, type AddOn } from "./common";
import { agentMembers, configVolume, type AgentOverrides } from "./node-agent";
import { resourcesOf, sizeProps, type Sized, type Workload } from "./pods";
import { awsIdentity, azureIdentity, type AccessRule, type CloudIdentity } from "./rbac";

interface Collector extends AddOn, Sized {
  clusterName: string;
  defaults?: AgentOverrides;
}

const collectorProps = { ...addOnProps, ...sizeProps, clusterName: true } as const;

const collectorRules: AccessRule[] = [
  { apiGroups: [""], resources: ["pods", "nodes", "endpoints"], verbs: ["get", "list", "watch"] },
  { apiGroups: ["apps"], resources: ["replicasets"], verbs: ["get", "list", "watch"] },
  { apiGroups: ["batch"], resources: ["jobs"], verbs: ["get", "list", "watch"] },
  { apiGroups: [""], resources: ["nodes/proxy"], verbs: ["get"] },
  { apiGroups: [""], resources: ["nodes/stats", "configmaps", "events"], verbs: ["create", "get"] },
  { apiGroups: [""], resources: ["configmaps"], verbs: ["get", "update", "create"], resourceNames: ["otel-container-insight-clusterleader"] },
];

function pipeline(signal: string, exporters: string): string {
  return `    ${signal}:
      receivers: [otlp]
      processors: [batch]
      exporters: [${exporters}]
`;
}

function configuration(exporters: string, pipelines: string): string {
  return `receivers:
  otlp:
    protocols:
      grpc:
        endpoint: 0.0.0.0:4317
      http:
        endpoint: 0.0.0.0:4318

processors:
  batch:
    timeout: 30s
    send_batch_size: 8192

exporters:
${exporters}
service:
  pipelines:
${pipelines}`;
}

function collectorMembers(
  app: Collector & Workload,
  config: { text: string; mountPath: string },
  identity: CloudIdentity,
  fields: object,
): ReturnType<typeof agentMembers> & { configMap: ConfigMap } {
  const { memoryRequest = "256Mi", memoryLimit = "512Mi" } = app;
  const container = {
    ports: [{ containerPort: 4317, name: "otlp-grpc" }, { containerPort: 4318, name: "otlp-http" }],
    resources: resourcesOf({ ...app, memoryRequest, memoryLimit }),
    volumeMounts: [{ name: "config", mountPath: config.mountPath, readOnly: true }],
    ...fields,
  };
  return {
    ...agentMembers(app, container, { volumes: [configVolume(app.name)] }, collectorRules, identity),
    configMap: member(ConfigMap, configMapOf(app, { "config.yaml": config.text }), app.defaults?.configMap),
  };
}

export interface AdotCollectorProps extends Collector {
  region: string;
  /** Default cloudwatch and xray. Metrics need cloudwatch or prometheus, and traces xray or prometheus. */
  exporters?: ("cloudwatch" | "xray" | "prometheus")[];
  iamRoleArn?: Value<string>;
}

function adotConfiguration({ region, clusterName, exporters = ["cloudwatch", "xray"] }: AdotCollectorProps): string {
  const cloudwatch = `    region: ${region}
    namespace: ContainerInsights
    log_group_name: '/aws/containerinsights/${clusterName}/performance'
    dimension_rollup_option: NoDimensionRollup`;
  const prometheus = "    endpoint: http://prometheus:9090/api/v1/write";
  const chosen = [
    ...(exporters.includes("cloudwatch") ? [{ name: "awsemf", settings: cloudwatch }] : []),
    ...(exporters.includes("xray") ? [{ name: "awsxray", settings: `    region: ${region}` }] : []),
    ...(exporters.includes("prometheus") ? [{ name: "prometheusremotewrite", settings: prometheus }] : []),
  ];
  const except = (left: string): string => chosen.map(({ name }) => name).filter((name) => name !== left).join(", ");
  return configuration(
    chosen.reduce((text, { name, settings }) => `${text}  ${name}:\n${settings}\n`, ""),
    pipeline("metrics", except("awsxray") || "awsemf") + pipeline("traces", except("awsemf") || "awsxray"),
  );
}

/** The AWS Distro for OpenTelemetry, exporting to CloudWatch, X-Ray or Prometheus. */
export const AdotCollector = Composite(
  (props: AdotCollectorProps) => {
    const { name = "adot-collector", namespace = "amazon-metrics" } = props;
    const { image = "public.ecr.aws/aws-observability/aws-otel-collector:latest" } = props;
    const config = { text: adotConfiguration(props), mountPath: "/etc/adot" };
    return collectorMembers({ ...props, name, namespace, image }, config, awsIdentity(props.iamRoleArn), {
      args: ["--config=/etc/adot/config.yaml"],
      securityContext: { runAsNonRoot: true, runAsUser: 10001, readOnlyRootFilesystem: true, allowPrivilegeEscalation: false },
    });
  },
  "AdotCollector",
  { ...collectorProps, region: true, exporters: false, iamRoleArn: false },
);

export interface AzureMonitorCollectorProps extends Collector {
  workspaceId: string;
  clientId?: Value<string>;
}

/** A collector that exports to Azure Monitor. */
export const AzureMonitorCollector = Composite(
  (props: AzureMonitorCollectorProps) => {
    const { name = "azure-monitor-collector", namespace = "azure-monitor", workspaceId, clusterName } = props;
    const { image = "mcr.microsoft.com/azuremonitor/containerinsights/ciprod:3.1.35" } = props;
    const exporters = `  azuremonitor:
    connection_string: InstrumentationKey=\${APPINSIGHTS_INSTRUMENTATIONKEY}
    endpoint: https://dc.services.visualstudio.com/v2/track
  azuremonitor/logs:
    workspace_id: ${workspaceId}
    cluster_name: ${clusterName}
`;
    const pipelines = pipeline("metrics", "azuremonitor") + pipeline("traces", "azuremonitor") + pipeline("logs", "azuremonitor/logs");
    const config = { text: configuration(exporters, pipelines), mountPath: "/etc/otel" };
    return collectorMembers({ ...props, name, namespace, image }, config, azureIdentity(props.clientId), {
      env: [{ name: "AKS_CLUSTER_NAME", value: clusterName }, { name: "WORKSPACE_ID", value: workspaceId }],
    });
  },
  "AzureMonitorCollector",
  { ...collectorProps, workspaceId: true, clientId: false },
);
