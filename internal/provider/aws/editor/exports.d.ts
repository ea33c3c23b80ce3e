import type { AttrRef, Declarable, Intrinsic, Resource, Value } from "@intentius/chant";

type Text = Value<string>;
type List = Value<readonly unknown[]>;
/** A declaration, or its logical ID. */
type Named = Declarable | string;
type Test = Named | Intrinsic;

interface Identified {
  /** Its name in the template, in place of the export's. */
  LogicalId?: string;
}

type Retention = "Delete" | "Retain" | "RetainExceptOnCreate" | "Snapshot";

/** The second argument of a resource. */
export interface ResourceOptions extends Identified {
  DependsOn?: Named | readonly Named[];
  Condition?: Named;
  DeletionPolicy?: Value<Retention>;
  UpdateReplacePolicy?: Value<Retention>;
  UpdatePolicy?: object;
  CreationPolicy?: object;
  Metadata?: object;
  Connectors?: object;
  Version?: string | number;
  /** Further keys of the template's entry, as they are written there. */
  Template?: object;
  /** With false, the resource is not checked against its schema. */
  Validate?: boolean;
}

/** A parameter of the template. As a value it is a Ref. */
export declare class Parameter {
  /** keys holds any other key of a parameter, such as NoEcho or AllowedValues. */
  constructor(type: string, settings?: { description?: string; defaultValue?: unknown }, keys?: Identified & Record<string, unknown>);
}
export interface Parameter extends Declarable, Intrinsic {}

export declare function Ref(target: Named | Intrinsic): Intrinsic;
export declare function GetAtt(resource: Named, attribute: Text): Intrinsic;
export declare function If(condition: Named, then: unknown, otherwise: unknown): Intrinsic;
export declare function Join(separator: string, list: List): Intrinsic;
export declare function Select(index: Value<number | string>, list: List): Intrinsic;
export declare function Split(separator: string, text: Text): Intrinsic;
export declare function Base64(text: Text): Intrinsic;
export declare function GetAZs(region?: Text): Intrinsic;
export declare function Cidr(block: Text, count: Value<number | string>, bits: Value<number | string>): Intrinsic;
export declare function FindInMap(mapping: Test, key: Value<string | number | boolean>, innerKey: Value<string | number | boolean>, options?: object): Intrinsic;
export declare function ImportValue(name: Text): Intrinsic;
export declare function Equals(a: unknown, b: unknown): Intrinsic;
export declare function Not(condition: Test): Intrinsic;
/** Text with attributes, Ref(x) and pseudo-parameters in it. */
export declare function Sub(text: TemplateStringsArray, ...values: (string | number | boolean | Intrinsic)[]): Intrinsic;
export declare function Sub(text: string, variables?: object): Intrinsic;

/** Every intrinsic function. */
export declare const Fn: {
  Ref: typeof Ref;
  GetAtt: typeof GetAtt;
  If: typeof If;
  Join: typeof Join;
  /** It keeps an index that is a number, which Select writes as text. */
  Select: typeof Select;
  Split: typeof Split;
  Base64: typeof Base64;
  GetAZs: typeof GetAZs;
  Cidr: typeof Cidr;
  FindInMap: typeof FindInMap;
  ImportValue: typeof ImportValue;
  Equals: typeof Equals;
  Not: typeof Not;
  Sub: typeof Sub;
  And(first: Test, second: Test, ...more: Test[]): Intrinsic;
  Or(first: Test, second: Test, ...more: Test[]): Intrinsic;
  Condition(condition: Named): Intrinsic;
  Length(list: List): Intrinsic;
  ToJsonString(value: unknown): Intrinsic;
  Transform(macro: object): Intrinsic;
  GetStackOutput(options: object): Intrinsic;
  Contains(list: List, text: Text): Intrinsic;
  EachMemberEquals(list: List, text: Text): Intrinsic;
  EachMemberIn(list: List, allowed: List): Intrinsic;
  RefAll(type: string): Intrinsic;
  ValueOf(parameter: Named, attribute: string): Intrinsic;
  ValueOfAll(type: string, attribute: string): Intrinsic;
};

export declare const AccountId: AttrRef<string>;
export declare const NoValue: Intrinsic;
export declare const NotificationARNs: Intrinsic<readonly string[]>;
export declare const Partition: AttrRef<string>;
export declare const Region: AttrRef<string>;
export declare const StackId: AttrRef<string>;
export declare const StackName: AttrRef<string>;
export declare const URLSuffix: AttrRef<string>;

/** The pseudo-parameters. */
export declare const AWS: {
  readonly AccountId: typeof AccountId;
  readonly NoValue: typeof NoValue;
  readonly NotificationARNs: typeof NotificationARNs;
  readonly Partition: typeof Partition;
  readonly Region: typeof Region;
  readonly StackId: typeof StackId;
  readonly StackName: typeof StackName;
  readonly URLSuffix: typeof URLSuffix;
};

export declare function templateCondition(expression: Test | object, options?: Identified): Declarable;
export declare function templateMapping(map: Record<string, object>, options?: Identified): Declarable;
export declare function templateRule(rule: object, options?: Identified): Declarable;
export declare function templateOutput(
  output: { Value: unknown; Description?: Text; Export?: Value<{ Name: Text }>; Condition?: Named },
  options?: Identified,
): Declarable;
export declare function templateTransform(name: string | object): Declarable;
/** Description, Metadata or any other section of the template. */
export declare function templateSection(name: string, value: unknown): Declarable;

/** A folder or file, given relative to this file. It is packed and uploaded, and goes where a function's or layer's code does. */
export declare function asset(path: string): Intrinsic<never>;

/** Tags for every resource that takes them. It must be exported. */
export declare function defaultTags(tags: readonly { Key: string; Value: Text }[]): Declarable;

/** A stack built from another folder, which is given relative to this file. */
export declare function nestedStack(
  name: string,
  folder: string,
  options?: ResourceOptions & { parameters?: Record<string, unknown> },
): Resource & { readonly outputs: Record<string, AttrRef> };

declare module "@intentius/chant/config" {
  interface LexiconSettings {
    aws?: {
      profiles?: Record<string, {
        /** By default, the environment's name. */
        stack?: string;
        region?: string;
        profile?: string;
        parameters?: Record<string, string | number | boolean | readonly (string | number)[]>;
        /** Needed for assets, for a template above 51,200 bytes, and for nested stacks. */
        templateBucket?: string;
        /** With false, a change set does not look inside nested stacks. */
        nestedChangeSets?: boolean;
        concurrency?: number;
      }>;
    };
  }
}
