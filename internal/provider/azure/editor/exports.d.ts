import type { AttrRef, Declarable, Intrinsic, Value } from "@intentius/chant";

type Text = Value<string>;
type Argument = string | number | boolean | null | object;

/** The second argument of a resource. */
export interface ResourceOptions {
  apiVersion?: Text;
  DependsOn?: Text | readonly Text[];
  /** The resource that this one is written inside of. */
  Parent?: Declarable;
  /** Its symbolic name, in a template of languageVersion 2.0. */
  Symbol?: string;
  /** With false, it is given no location and no dependencies but its own. */
  Infer?: boolean;
  /** Further keys of the template's entry, as they are written there. */
  Template?: object;
  /** With false, the resource is not checked against its schema. */
  Validate?: boolean;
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

/** Any ARM expression, without its square brackets. Parameters, variables and references go in the holes. */
export declare function Expr(text: TemplateStringsArray, ...values: Argument[]): Expression;

/** The entry's name in the template, if it is not that of the export. */
type Naming = { name?: string };

/** A parameter, declared as the template spells it. It must be exported. */
export declare function templateParameter(declaration: object, options?: Naming): Declarable & Intrinsic;
/** A variable of the template. It must be exported. */
export declare function templateVariable(value: unknown, options?: Naming): Declarable & Intrinsic;
/** An output, declared as the template spells it. It must be exported. */
export declare function templateOutput(declaration: object, options?: Naming): Declarable;
/** Further top-level keys of the template, such as $schema, metadata and functions. It must be exported. */
export declare function templateSettings(keys: object): Declarable;
/** The resources that the template lists first, in this order. It must be exported. */
export declare function resourceOrder(resources: readonly Declarable[]): Declarable;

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
