import { Composite, type Value } from "@intentius/chant";
import { AWS, Sub } from "@intentius/chant-lexicon-aws";
import { Addon, EKSCluster, Nodegroup, type Role } from "@intentius/chant-lexicon-aws/generated/index";
import { member, serviceRole, type Identifiers, type Overrides } from "./common";

interface Nodes {
  /** Default t3.medium. */
  instanceTypes?: Value<string>[];
  /** Default 2. It is the default of minSize and maxSize. */
  desiredSize?: Value<number>;
  minSize?: Value<number>;
  maxSize?: Value<number>;
  subnetIds?: Identifiers;
}

export interface EksClusterProps {
  name: Value<string>;
  subnetIds: Identifiers;
  securityGroupIds?: Identifiers;
  version?: Value<string>;
  /** Adds a managed node group and its role. */
  nodegroup?: Nodes;
  /** Only the first three are used. */
  addons?: { name: string; version?: Value<string> }[];
  tags?: { Key: string; Value: Value<string> }[];
  defaults?: Overrides<"cluster" | "nodegroup" | "clusterRole" | "nodeRole">;
}

function managedPolicies(names: string[]): Value<string>[] {
  return names.map((name) => Sub`arn:${AWS.Partition}:iam::aws:policy/${name}`);
}

function nodeMembers(props: EksClusterProps, nodes: Nodes, cluster: EKSCluster): { nodeRole: Role; nodegroup: Nodegroup } {
  const { instanceTypes = ["t3.medium"], desiredSize = 2, minSize = desiredSize, maxSize = desiredSize, subnetIds = props.subnetIds } = nodes;
  const { tags, defaults } = props;
  const ManagedPolicyArns = managedPolicies(["AmazonEKSWorkerNodePolicy", "AmazonEKS_CNI_Policy", "AmazonEC2ContainerRegistryReadOnly"]);
  const nodeRole = serviceRole("ec2.amazonaws.com", { ManagedPolicyArns, Tags: tags }, defaults?.nodeRole);
  const group = {
    ClusterName: props.name,
    NodeRole: nodeRole.Arn,
    Subnets: subnetIds,
    InstanceTypes: instanceTypes,
    ScalingConfig: { DesiredSize: desiredSize, MinSize: minSize, MaxSize: maxSize },
    Tags: tags && Object.fromEntries(tags.map((tag) => [tag.Key, tag.Value])),
  };
  return { nodeRole, nodegroup: member(Nodegroup, group, defaults?.nodegroup, cluster) };
}

function addonMembers({ name, addons = [], tags }: EksClusterProps, cluster: EKSCluster): { addon1?: Addon; addon2?: Addon; addon3?: Addon } {
  const members = addons.slice(0, 3).map((addon, i) => {
    const props = { ClusterName: name, AddonName: addon.name, AddonVersion: addon.version, Tags: tags };
    return [`addon${i + 1}`, new Addon(props, { DependsOn: [cluster] })];
  });
  return Object.fromEntries(members);
}

/** An EKS cluster and its role, with a managed node group and add-ons if they are asked for. */
export const EksCluster = Composite(
  (props: EksClusterProps) => {
    const { nodegroup, tags, defaults } = props;
    const ManagedPolicyArns = managedPolicies(["AmazonEKSClusterPolicy"]);
    const clusterRole = serviceRole("eks.amazonaws.com", { ManagedPolicyArns, Tags: tags }, defaults?.clusterRole);
    const ResourcesVpcConfig = { SubnetIds: props.subnetIds, SecurityGroupIds: props.securityGroupIds };
    const settings = { Name: props.name, RoleArn: clusterRole.Arn, Version: props.version, ResourcesVpcConfig, Tags: tags };
    const cluster = member(EKSCluster, settings, defaults?.cluster);
    return { clusterRole, cluster, ...(nodegroup ? nodeMembers(props, nodegroup, cluster) : {}), ...addonMembers(props, cluster) };
  },
  "EksCluster",
  { name: true, subnetIds: true, securityGroupIds: false, version: false, nodegroup: false, addons: false, tags: false, defaults: false },
);
