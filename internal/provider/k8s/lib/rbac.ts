// Service accounts, their roles, and their ties to a cloud's identities.

import { Composite, type Value } from "@intentius/chant";
import { ClusterRole, ClusterRoleBinding, Role, RoleBinding, ServiceAccount } from "@intentius/chant-lexicon-k8s/generated/index";
import { clusterMetadata, member, metadata, namedProps, type Labels, type Named, type Overrides } from "./common";

export interface AccessRule {
  apiGroups: readonly string[];
  resources: readonly string[];
  verbs: readonly string[];
  resourceNames?: readonly string[];
}

export type AccessMember = "serviceAccount" | "role" | "roleBinding";
export type ClusterAccessMember = "serviceAccount" | "clusterRole" | "clusterRoleBinding";

/** What ties a service account to an identity in a cloud. */
export interface CloudIdentity {
  labels?: Labels;
  annotations?: Labels;
}

export function awsIdentity(roleArn: Value<string> | undefined): CloudIdentity {
  return roleArn ? { annotations: { "eks.amazonaws.com/role-arn": roleArn } } : {};
}

export function azureIdentity(clientId: Value<string> | undefined): CloudIdentity {
  if (!clientId) return {};
  return { labels: { "azure.workload.identity/use": "true" }, annotations: { "azure.workload.identity/client-id": clientId } };
}

export function accountOf(app: Named, component: string, name: string, identity: CloudIdentity = {}): object {
  return { metadata: { ...metadata(app, component, name, identity.labels), annotations: identity.annotations } };
}

export function grant(app: Named, account: string, kind: "Role" | "ClusterRole", role: string): object {
  return {
    roleRef: { apiGroup: "rbac.authorization.k8s.io", kind, name: role },
    subjects: [{ kind: "ServiceAccount", name: account, namespace: app.namespace }],
  };
}

type WithAccess = Named & { defaults?: Overrides<AccessMember> };

function roleMembers(app: WithAccess, account: string, rules: AccessRule[]): { role: Role; roleBinding: RoleBinding } {
  const role = `${app.name}-role`;
  const binding = { metadata: metadata(app, "rbac", `${app.name}-binding`), ...grant(app, account, "Role", role) };
  return {
    role: member(Role, { metadata: metadata(app, "rbac", role), rules }, app.defaults?.role),
    roleBinding: member(RoleBinding, binding, app.defaults?.roleBinding),
  };
}

/** The account <name>-sa, with rules in its namespace. */
export function accessMembers(
  app: WithAccess,
  component: string,
  rules: AccessRule[],
): { serviceAccount: ServiceAccount; role: Role; roleBinding: RoleBinding } {
  const account = `${app.name}-sa`;
  return {
    serviceAccount: member(ServiceAccount, accountOf(app, component, account), app.defaults?.serviceAccount),
    ...roleMembers(app, account, rules),
  };
}

/** The account <name>-sa, with rules in the whole cluster. */
export function clusterAccessMembers(
  app: Named & { defaults?: Overrides<ClusterAccessMember> },
  component: string,
  rules: AccessRule[],
  identity: CloudIdentity = {},
  role: string = `${app.name}-role`,
  bindingName: string = `${app.name}-binding`,
): { serviceAccount: ServiceAccount; clusterRole: ClusterRole; clusterRoleBinding: ClusterRoleBinding } {
  const account = `${app.name}-sa`;
  const binding = { metadata: clusterMetadata(app, "rbac", bindingName), ...grant(app, account, "ClusterRole", role) };
  return {
    serviceAccount: member(ServiceAccount, accountOf(app, component, account, identity), app.defaults?.serviceAccount),
    clusterRole: member(ClusterRole, { metadata: clusterMetadata(app, "rbac", role), rules }, app.defaults?.clusterRole),
    clusterRoleBinding: member(ClusterRoleBinding, binding, app.defaults?.clusterRoleBinding),
  };
}

interface CloudAccount extends Named {
  /** Adds a Role and its binding. */
  rbacRules?: AccessRule[];
  defaults?: Overrides<AccessMember>;
}

function cloudAccount(
  app: CloudAccount,
  identity: CloudIdentity,
): { serviceAccount: ServiceAccount; role?: Role; roleBinding?: RoleBinding } {
  return {
    serviceAccount: member(ServiceAccount, accountOf(app, "service-account", app.name, identity), app.defaults?.serviceAccount),
    ...(app.rbacRules?.length ? roleMembers(app, app.name, app.rbacRules) : {}),
  };
}

export interface IrsaServiceAccountProps extends CloudAccount {
  iamRoleArn: Value<string>;
}

/** A ServiceAccount that assumes an AWS IAM role. */
export const IrsaServiceAccount = Composite(
  (props: IrsaServiceAccountProps) => cloudAccount(props, awsIdentity(props.iamRoleArn)),
  "IrsaServiceAccount",
  { ...namedProps, iamRoleArn: true, rbacRules: false },
);

export interface AksWorkloadIdentityServiceAccountProps extends CloudAccount {
  clientId: Value<string>;
}

/** A ServiceAccount that acts as an Azure managed identity. */
export const AksWorkloadIdentityServiceAccount = Composite(
  (props: AksWorkloadIdentityServiceAccountProps) => cloudAccount(props, azureIdentity(props.clientId)),
  "AksWorkloadIdentityServiceAccount",
  { ...namedProps, clientId: true, rbacRules: false },
);
