import { Composite, type Value } from "@intentius/chant";
import { ConfigMap } from "@intentius/chant-lexicon-k8s/generated/index";
import { addOnProps, configMapOf, member, type AddOn } from "./common";
import { agentMembers, agentResources, configVolume, type AgentOverrides } from "./node-agent";
import { sizeProps, type Sized } from "./pods";
import { awsIdentity } from "./rbac";

export interface FluentBitAgentProps extends AddOn, Sized {
  logGroup: string;
  region: string;
  clusterName: string;
  iamRoleArn?: Value<string>;
  defaults?: AgentOverrides;
}

function configuration({ region, logGroup, clusterName }: FluentBitAgentProps): string {
  return `[SERVICE]
    Flush         5
    Log_Level     info
    Daemon        off
    Parsers_File  parsers.conf

[INPUT]
    Name              tail
    Tag               kube.*
    Path              /var/log/containers/*.log
    Parser            docker
    DB                /var/fluent-bit/state/flb_container.db
    Mem_Buf_Limit     5MB
    Skip_Long_Lines   On
    Refresh_Interval  10

[FILTER]
    Name                kubernetes
    Match               kube.*
    Kube_URL            https://kubernetes.default.svc:443
    Kube_CA_File        /var/run/secrets/kubernetes.io/serviceaccount/ca.crt
    Kube_Token_File     /var/run/secrets/kubernetes.io/serviceaccount/token
    Merge_Log           On
    K8S-Logging.Parser  On
    K8S-Logging.Exclude Off

[OUTPUT]
    Name                cloudwatch_logs
    Match               *
    region              ${region}
    log_group_name      ${logGroup}
    log_stream_prefix   ${clusterName}/
    auto_create_group   true
`;
}

/** Fluent Bit on every node, shipping container logs to CloudWatch. */
export const FluentBitAgent = Composite(
  (props: FluentBitAgentProps) => {
    const { name = "fluent-bit", namespace = "amazon-cloudwatch" } = props;
    const { image = "public.ecr.aws/aws-observability/aws-for-fluent-bit:stable" } = props;
    const app = { ...props, name, namespace, image };
    const container = {
      resources: agentResources(props),
      volumeMounts: [
        { name: "varlog", mountPath: "/var/log", readOnly: true },
        { name: "config", mountPath: `/etc/${name}`, readOnly: true },
        { name: "state", mountPath: "/var/fluent-bit/state" },
      ],
      securityContext: { runAsUser: 0, readOnlyRootFilesystem: true, allowPrivilegeEscalation: false },
    };
    const volumes = [
      { name: "varlog", hostPath: { path: "/var/log" } },
      configVolume(name),
      { name: "state", hostPath: { path: `/var/fluent-bit/state/${name}` } },
    ];
    const rules = [{ apiGroups: [""], resources: ["namespaces", "pods"], verbs: ["get", "list", "watch"] }];
    return {
      ...agentMembers(app, container, { volumes }, rules, awsIdentity(props.iamRoleArn)),
      configMap: member(ConfigMap, configMapOf(app, { "fluent-bit.conf": configuration(props) }), props.defaults?.configMap),
    };
  },
  "FluentBitAgent",
  { ...addOnProps, ...sizeProps, logGroup: true, region: true, clusterName: true, iamRoleArn: false },
);
