import { Composite } from "@intentius/chant";
import { InstanceProfile } from "@intentius/chant-lexicon-aws/generated/index";
import { member, permissionProps, serviceRole, type Overrides, type Permitted } from "./common";

export interface Ec2InstanceRoleProps extends Permitted {
  defaults?: Overrides<"role" | "instanceProfile">;
}

/** A role for EC2 instances, and its instance profile. */
export const Ec2InstanceRole = Composite(
  ({ ManagedPolicyArns = [], Policies = [], defaults }: Ec2InstanceRoleProps) => {
    const role = serviceRole("ec2.amazonaws.com", { ManagedPolicyArns, Policies }, defaults?.role);
    return { role, instanceProfile: member(InstanceProfile, { Roles: [role] }, defaults?.instanceProfile) };
  },
  "Ec2InstanceRole",
  { ...permissionProps, defaults: false },
);
