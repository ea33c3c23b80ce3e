// What the composites share: the making of members, roles and firewall rules.

import { mergeDefaults, type Value, type Declarable } from "@intentius/chant";
import { Role } from "@intentius/chant-lexicon-aws/generated/index";

/** Props to merge over those of the named members. */
export type Overrides<Member extends string> = { [M in Member]?: object };

/** IDs or ARNs, listed or from an intrinsic. */
export type Identifiers = Value<readonly Value<string>[]>;

/** A resource whose props are merged with the caller's overrides. */
export function member<T>(Class: new (props: never, options?: never) => T, props: object, overrides?: object, after?: Declarable): T {
  return new Class(mergeDefaults(props, overrides) as never, (after && { DependsOn: [after] }) as never);
}

export function unlessEmpty<T>(items: readonly T[] | undefined): readonly T[] | undefined {
  return items && items.length > 0 ? items : undefined;
}

/** What a role may do beyond what the composite grants it. */
export interface Permitted {
  ManagedPolicyArns?: readonly Value<string>[];
  /** Inline policies: Role_Policy instances or plain objects. */
  Policies?: readonly object[];
}

export const permissionProps = { ManagedPolicyArns: false, Policies: false } as const;

function policyDocument(Statement: object[]): object {
  return { Version: "2012-10-17", Statement };
}

export function allow(Action: readonly string[], Resource: Value<string> | Value<string>[]): object {
  return { Effect: "Allow", Action, Resource };
}

export function inlinePolicy(PolicyName: string, statements: object[]): object {
  return { PolicyName, PolicyDocument: policyDocument(statements) };
}

/** A role that a service may assume. */
export function serviceRole(Service: string, props: object, overrides: object | undefined): Role {
  const AssumeRolePolicyDocument = policyDocument([{ Effect: "Allow", Principal: { Service }, Action: "sts:AssumeRole" }]);
  return member(Role, { AssumeRolePolicyDocument, ...props }, overrides);
}

export function tcpIngress(port: Value<number>, source: object): object {
  return { IpProtocol: "tcp", FromPort: port, ToPort: port, ...source };
}

/** Admits a security group, or else a range of addresses, or else nobody. */
export function ingressFrom(port: Value<number>, group: Value<string> | undefined, cidr: Value<string> | undefined): object[] | undefined {
  if (group) return [tcpIngress(port, { SourceSecurityGroupId: group })];
  return cidr ? [tcpIngress(port, { CidrIp: cidr })] : undefined;
}
