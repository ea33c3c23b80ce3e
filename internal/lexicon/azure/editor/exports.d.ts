import type { AttrRef, Declarable, Intrinsic, Value } from "@intentius/chant";

type Text = Value<string>;
type Argument = string | number | boolean | null | object;

/** The second argument of a resource. */
export interface ResourceOptions {
  apiVersion?: Text;
  DependsOn?: Text | readonly Text[];
}

/** An expression whose members are expressions too: ListKeys(…).keys[0].value. */
export type Expression = Intrinsic & { readonly [member: string | number]: Expression };

/** A parameter of the template. */
export declare class Parameter {
  constructor(
    type: "String" | "SecureString" | "Number" | "CommaDelimitedList" | (string & {}),
    settings?: { description?: string; defaultValue?: unknown },
  );
}
export interface Parameter extends Declarable, Intrinsic {}

export declare function ResourceId(first: Text, second: Text, ...more: Text[]): AttrRef<string>;
export declare function Reference(resource: Text, apiVersion?: Text, full?: "Full"): Expression;
export declare function Concat(first: Argument, ...more: Argument[]): AttrRef;
export declare function UniqueString(first: Text, ...more: Text[]): AttrRef<string>;
export declare function Format(format: Text, ...values: Argument[]): AttrRef<string>;
export declare function If(condition: Value<string | boolean>, then: Argument, otherwise: Argument): Intrinsic;
export declare function ListKeys(resource: Text, apiVersion: Text, values?: object): Expression;
export declare function ResourceGroup(): Expression;
export declare function Subscription(): Expression;

export declare const ResourceGroupName: AttrRef<string>;
export declare const ResourceGroupLocation: AttrRef<string>;
export declare const ResourceGroupId: AttrRef<string>;
export declare const SubscriptionId: AttrRef<string>;
export declare const TenantId: AttrRef<string>;
export declare const DeploymentName: AttrRef<string>;

/** What is known of the deployment. */
export declare const Azure: {
  readonly [Name in "ResourceGroupName" | "ResourceGroupLocation" | "ResourceGroupId" | "SubscriptionId" | "TenantId" | "DeploymentName"]:
    AttrRef<string>;
};

/** Tags for every resource that takes them. It must be exported. */
export declare function defaultTags(tags: readonly { key: string; value: Text }[]): Declarable;

/** Where the template is deployed. It must be exported. */
export declare function deploymentScope(scope: "resourceGroup" | "subscription" | "managementGroup" | "tenant"): Declarable;

declare module "@intentius/chant/config" {
  interface LexiconSettings {
    azure?: {
      profiles?: Record<string, {
        /** By default, AZURE_SUBSCRIPTION_ID. */
        subscription?: string;
        /** By default, the environment's name. */
        resourceGroup?: string;
        location?: string;
        endpoint?: string;
        parameters?: Record<string, unknown>;
      }>;
    };
  }
}
