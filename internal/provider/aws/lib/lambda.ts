import { Composite, type Value } from "@intentius/chant";
import { Function, Permission, type Role } from "@intentius/chant-lexicon-aws/generated/index";
import { member, permissionProps, serviceRole, type Overrides, type Permitted } from "./common";

export type FunctionMember = "role" | "func";

export interface LambdaFunctionProps extends Permitted {
  name: Value<string>;
  Runtime: Value<string>;
  Handler: Value<string>;
  Code: Function["props"]["Code"];
  /** In seconds; default 30. */
  Timeout?: Value<number>;
  MemorySize?: Value<number>;
  Environment?: Function["props"]["Environment"];
  /** Also lets the role reach the VPC. */
  VpcConfig?: Function["props"]["VpcConfig"];
  defaults?: Overrides<FunctionMember>;
}

export const functionProps = {
  ...permissionProps, name: true, Runtime: true, Handler: true, Code: true, Timeout: false, MemorySize: false, Environment: false,
  VpcConfig: false, defaults: false,
} as const;

/** What a composite gives its function: inline policies before the caller's, and variables after them. */
interface Grants {
  policies?: object[];
  variables?: Record<string, Value<string>>;
}

export function functionMembers(props: LambdaFunctionProps, { policies, variables }: Grants = {}): { role: Role; func: Function } {
  const { Runtime, Handler, Code, Timeout = 30, MemorySize, Environment, VpcConfig, defaults } = props;
  const ManagedPolicyArns = [
    "arn:aws:iam::aws:policy/service-role/AWSLambdaBasicExecutionRole",
    ...(VpcConfig ? ["arn:aws:iam::aws:policy/service-role/AWSLambdaVPCAccessExecutionRole"] : []),
    ...(props.ManagedPolicyArns ?? []),
  ];
  const Policies = policies ? [...policies, ...(props.Policies ?? [])] : props.Policies;
  const role = serviceRole("lambda.amazonaws.com", { ManagedPolicyArns, Policies }, defaults?.role);
  const settings = {
    FunctionName: props.name,
    Role: role.Arn,
    Runtime, Handler, Code, Timeout, MemorySize, VpcConfig,
    Environment: variables ? { Variables: { ...(Environment as { Variables?: object } | undefined)?.Variables, ...variables } } : Environment,
  };
  return { role, func: member(Function, settings, defaults?.func) };
}

export function invocation(func: Function, Principal: string, SourceArn: Value<string> | undefined, overrides?: object): Permission {
  return member(Permission, { FunctionName: func.Arn, Action: "lambda:InvokeFunction", Principal, SourceArn }, overrides);
}

/** A function and its execution role. */
export const LambdaFunction = Composite((props: LambdaFunctionProps) => functionMembers(props), "LambdaFunction", functionProps);

export interface LambdaNodeProps extends Omit<LambdaFunctionProps, "Runtime" | "Handler"> {
  Runtime?: Value<string>;
  Handler?: Value<string>;
}

export type LambdaPythonProps = LambdaNodeProps;

const presetProps = { ...functionProps, Runtime: false, Handler: false } as const;

/** A function whose Runtime is nodejs20.x and whose Handler is index.handler, unless they are given. */
export const LambdaNode = Composite(
  (props: LambdaNodeProps) =>
    functionMembers({ ...props, Runtime: props.Runtime ?? "nodejs20.x", Handler: props.Handler ?? "index.handler" }),
  "LambdaNode",
  presetProps,
);

/** A function whose Runtime is python3.12 and whose Handler is handler.handler, unless they are given. */
export const LambdaPython = Composite(
  (props: LambdaPythonProps) =>
    functionMembers({ ...props, Runtime: props.Runtime ?? "python3.12", Handler: props.Handler ?? "handler.handler" }),
  "LambdaPython",
  presetProps,
);

export const NodeLambda = LambdaNode;
export const PythonLambda = LambdaPython;
