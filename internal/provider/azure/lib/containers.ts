import { Composite, type Value } from "@intentius/chant";
import { ContainerRegistry, ManagedCluster, containerGroups } from "@intentius/chant-lexicon-azure/generated/index";
import { member, placedProps, placement, suffixed, type Overrides, type Placed } from "./common";

export interface AksClusterProps extends Placed {
  /** Default 3. */
  nodeCount?: Value<number>;
  vmSize?: Value<string>;
  /** Default 1.28, which is out of standard support: give a newer one. */
  kubernetesVersion?: Value<string>;
  defaults?: Overrides<"cluster">;
}

/** An AKS cluster with one system node pool and a managed identity. */
export const AksCluster = Composite(
  (props: AksClusterProps) => {
    const { nodeCount = 3, vmSize = "Standard_D2s_v5", kubernetesVersion = "1.28" } = props;
    const pool = { name: "default", count: nodeCount, vmSize, osType: "Linux", mode: "System" };
    const cluster = {
      ...placement(props),
      identity: { type: "SystemAssigned" },
      kubernetesVersion,
      dnsPrefix: props.name,
      enableRBAC: true,
      agentPoolProfiles: [{ ...pool, enableAutoScaling: false, type: "VirtualMachineScaleSets" }],
      networkProfile: { networkPlugin: "azure", loadBalancerSku: "standard", serviceCidr: "10.0.0.0/16", dnsServiceIP: "10.0.0.10" },
      addonProfiles: { omsagent: { enabled: false } },
    };
    return { cluster: member(ManagedCluster, "2023-08-01", cluster, props.defaults?.cluster) };
  },
  "AksCluster",
  { ...placedProps, nodeCount: false, vmSize: false, kubernetesVersion: false },
);

export interface ContainerInstanceProps extends Placed {
  image?: Value<string>;
  cpu?: Value<number>;
  memoryInGb?: Value<number>;
  port?: Value<number>;
  /** Without it the address is private, which needs subnetIds in defaults.containerGroup. */
  publicIp?: boolean;
  defaults?: Overrides<"containerGroup">;
}

/** A container group of one Linux container. */
export const ContainerInstance = Composite(
  (props: ContainerInstanceProps) => {
    const { image = "mcr.microsoft.com/hello-world", cpu = 1, memoryInGb = 1.5, port = 80, publicIp = false } = props;
    const container = { image, ports: [{ port }], resources: { requests: { cpu, memoryInGB: memoryInGb } } };
    const group = {
      ...placement(props),
      identity: { type: "SystemAssigned" },
      osType: "Linux",
      restartPolicy: "OnFailure",
      ipAddress: { type: publicIp ? "Public" : "Private", ports: [{ protocol: "TCP", port }] },
      containers: [{ name: suffixed(props.name, "container"), properties: container }],
    };
    return { containerGroup: member(containerGroups, "2023-05-01", group, props.defaults?.containerGroup) };
  },
  "ContainerInstance",
  { ...placedProps, image: false, cpu: false, memoryInGb: false, port: false, publicIp: false },
);

export interface ContainerRegistrySecureProps extends Placed {
  /** Default Premium, which the content policies need. */
  sku?: Value<string>;
  defaults?: Overrides<"registry">;
}

/** A container registry with the admin user off and content policies on. */
export const ContainerRegistrySecure = Composite(
  (props: ContainerRegistrySecureProps) => {
    const registry = {
      ...placement(props),
      sku: { name: props.sku ?? "Premium" },
      adminUserEnabled: false,
      publicNetworkAccess: "Enabled",
      networkRuleBypassOptions: "AzureServices",
      zoneRedundancy: "Disabled",
      policies: {
        quarantinePolicy: { status: "enabled" },
        trustPolicy: { type: "Notary", status: "enabled" },
        retentionPolicy: { days: 30, status: "enabled" },
      },
      encryption: { status: "disabled" },
      dataEndpointEnabled: false,
    };
    return { registry: member(ContainerRegistry, "2023-07-01", registry, props.defaults?.registry) };
  },
  "ContainerRegistrySecure",
  { ...placedProps, sku: false },
);
