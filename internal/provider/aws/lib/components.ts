// Steps of a component that deploys to AWS.
import type { Wiring } from "@intentius/chant/components";

export interface CfnDeployInput {
  template: string;
  /** The CloudFormation stack. It defaults to the component's name. */
  stack?: string;
  /** The template's parameters. */
  inputs?: Record<string, Wiring | number | boolean>;
  /** The parameter ImageRef. */
  imageRef?: Wiring;
  onReplace?: "block" | "allow" | "snapshot-first";
  previewChangeset?: boolean;
  stageGsi?: boolean;
}

export const cfnDeploy = (input: CfnDeployInput): { kind: string } & CfnDeployInput => ({ kind: "cfn-deploy", ...input });
