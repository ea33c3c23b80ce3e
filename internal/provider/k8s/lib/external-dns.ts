import { Composite, type Value } from "@intentius/chant";
import { Deployment } from "@intentius/chant-lexicon-k8s/generated/index";
import { addOnProps, member, type AddOn, type Overrides } from "./common";
import { containerOf, deploymentOf, podTemplate, type EnvVariable } from "./pods";
import { awsIdentity, azureIdentity, clusterAccessMembers, type AccessRule, type CloudIdentity, type ClusterAccessMember } from "./rbac";

interface ExternalDns extends AddOn {
  domainFilters: string[];
  txtOwnerId?: string;
  /** Default ingress. */
  source?: string;
  defaults?: Overrides<"deployment" | ClusterAccessMember | "container">;
}

const dnsProps = { ...addOnProps, domainFilters: true, txtOwnerId: false, source: false } as const;

const dnsRules: AccessRule[] = [
  { apiGroups: [""], resources: ["services", "endpoints", "pods"], verbs: ["get", "watch", "list"] },
  { apiGroups: ["extensions", "networking.k8s.io"], resources: ["ingresses"], verbs: ["get", "watch", "list"] },
  { apiGroups: [""], resources: ["nodes"], verbs: ["list", "watch"] },
];

function dnsMembers(
  props: ExternalDns,
  identity: CloudIdentity,
  providerArgs: string[],
  env?: EnvVariable[],
): { deployment: Deployment } & ReturnType<typeof clusterAccessMembers> {
  const { name = "external-dns", namespace = "kube-system", image = "registry.k8s.io/external-dns/external-dns:v0.14.0" } = props;
  const { source = "ingress", domainFilters, txtOwnerId } = props;
  const app = { ...props, name, namespace, image };
  const container = containerOf(app, {
    args: [
      `--source=${source}`,
      ...providerArgs,
      "--policy=upsert-only",
      "--registry=txt",
      ...domainFilters.map((domain) => `--domain-filter=${domain}`),
      ...(txtOwnerId ? [`--txt-owner-id=${txtOwnerId}`] : []),
    ],
    env,
    resources: { requests: { cpu: "50m", memory: "64Mi" }, limits: { cpu: "100m", memory: "128Mi" } },
    securityContext: { runAsNonRoot: true, runAsUser: 65534, readOnlyRootFilesystem: true, allowPrivilegeEscalation: false },
  });
  const template = podTemplate(app, { serviceAccountName: `${name}-sa`, containers: [container] }, identity.labels);
  return {
    deployment: member(Deployment, deploymentOf(app, "dns", 1, template), props.defaults?.deployment),
    ...clusterAccessMembers(app, "dns", dnsRules, identity),
  };
}

export interface ExternalDnsAgentProps extends ExternalDns {
  iamRoleArn: Value<string>;
  /** Default aws. */
  provider?: string;
}

/** ExternalDNS, acting as an AWS IAM role. */
export const ExternalDnsAgent = Composite(
  (props: ExternalDnsAgentProps) => dnsMembers(props, awsIdentity(props.iamRoleArn), [`--provider=${props.provider ?? "aws"}`]),
  "ExternalDnsAgent",
  { ...dnsProps, iamRoleArn: true, provider: false },
);

export interface AksExternalDnsAgentProps extends ExternalDns {
  clientId: Value<string>;
  resourceGroup: string;
  subscriptionId: string;
  tenantId: string;
}

/** ExternalDNS for Azure DNS, acting as a managed identity. */
export const AksExternalDnsAgent = Composite(
  (props: AksExternalDnsAgentProps) => {
    const { clientId, resourceGroup, subscriptionId, tenantId } = props;
    const args = ["--provider=azure", `--azure-resource-group=${resourceGroup}`, `--azure-subscription-id=${subscriptionId}`];
    return dnsMembers(props, azureIdentity(clientId), args, [
      { name: "AZURE_TENANT_ID", value: tenantId },
      { name: "AZURE_SUBSCRIPTION_ID", value: subscriptionId },
      { name: "AZURE_RESOURCE_GROUP", value: resourceGroup },
    ]);
  },
  "AksExternalDnsAgent",
  { ...dnsProps, clientId: true, resourceGroup: true, subscriptionId: true, tenantId: true },
);
