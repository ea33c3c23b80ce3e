// Composites with an internet-facing load balancer of their own.

import { Composite, type Value } from "@intentius/chant";
import { EcsCluster, Listener, LoadBalancer, SecurityGroup } from "@intentius/chant-lexicon-aws/generated/index";
import { member, tcpIngress, type Identifiers, type Overrides } from "./common";
import {
  executionRoleOf, forwardTo, serviceOf, targetGroupOf, taskGroupOf, taskMembers, taskProps, type Task, type TaskMember,
} from "./fargate";

interface Balanced {
  vpcId: Value<string>;
  publicSubnetIds: Identifiers;
  /** Default 80. */
  listenerPort?: Value<number>;
  certificateArn?: Value<string>;
}

const balancerProps = { vpcId: true, publicSubnetIds: true, listenerPort: false, certificateArn: false, defaults: false } as const;

function balancer(props: Balanced, ports: Value<number>[], overrides: object | undefined): { albSg: SecurityGroup; alb: LoadBalancer } {
  const SecurityGroupIngress = ports.map((port) => tcpIngress(port, { CidrIp: "0.0.0.0/0" }));
  const albSg = member(SecurityGroup, { GroupDescription: "ALB security group", VpcId: props.vpcId, SecurityGroupIngress });
  const settings = { Type: "application", Scheme: "internet-facing", Subnets: props.publicSubnetIds, SecurityGroups: [albSg.GroupId] };
  return { albSg, alb: member(LoadBalancer, settings, overrides) };
}

function listenerOf(alb: LoadBalancer, Port: Value<number>, Protocol: string, action: object, CertificateArn?: Value<string>): object {
  const Certificates = Protocol === "HTTPS" && CertificateArn ? [{ CertificateArn }] : undefined;
  return { LoadBalancerArn: alb.LoadBalancerArn, Port, Protocol, DefaultActions: [action], Certificates };
}

export interface AlbSharedProps extends Balanced {
  /** HTTPS needs certificateArn. */
  protocol?: "HTTP" | "HTTPS";
  defaults?: Overrides<"cluster" | "executionRole" | "alb" | "listener">;
}

/** A cluster, an execution role and a load balancer for several FargateServices to share. */
export const AlbShared = Composite(
  (props: AlbSharedProps) => {
    const { listenerPort = 80, protocol = "HTTP", certificateArn, defaults } = props;
    const { albSg, alb } = balancer(props, [listenerPort], defaults?.alb);
    const FixedResponseConfig = { StatusCode: "404", ContentType: "text/plain", MessageBody: "Not Found" };
    const notFound = { Type: "fixed-response", FixedResponseConfig };
    return {
      cluster: member(EcsCluster, {}, defaults?.cluster),
      executionRole: executionRoleOf(defaults?.executionRole),
      albSg, alb,
      listener: member(Listener, listenerOf(alb, listenerPort, protocol, notFound, certificateArn), defaults?.listener),
    };
  },
  "AlbShared",
  { ...balancerProps, protocol: false },
);

export interface FargateAlbProps extends Task, Balanced {
  /** The ARN of a secret with which to pull the image. */
  repositoryCredentials?: Value<string>;
  /** Serves HTTPS on 443 and redirects 80 there, whatever listenerPort is. */
  certificateArn?: Value<string>;
  defaults?: Overrides<TaskMember | "cluster" | "executionRole" | "alb">;
}

/** A Fargate service with a cluster and a load balancer of its own. */
export const FargateAlb = Composite(
  (props: FargateAlbProps) => {
    const { listenerPort = 80, certificateArn, repositoryCredentials, defaults } = props;
    const cluster = member(EcsCluster, {}, defaults?.cluster);
    const executionRole = executionRoleOf(defaults?.executionRole, repositoryCredentials);
    const RepositoryCredentials = repositoryCredentials ? { CredentialsParameter: repositoryCredentials } : undefined;
    const { taskRole, logGroup, taskDef } = taskMembers(props, executionRole.Arn, { RepositoryCredentials });
    const { albSg, alb } = balancer(props, certificateArn ? [443, 80] : [listenerPort], defaults?.alb);
    const taskSg = taskGroupOf(props, albSg.GroupId);
    const targetGroup = targetGroupOf(props);
    const forward = forwardTo(targetGroup);
    const listener = member(
      Listener,
      certificateArn ? listenerOf(alb, 443, "HTTPS", forward, certificateArn) : listenerOf(alb, listenerPort, "HTTP", forward),
    );
    const redirect = { Type: "redirect", RedirectConfig: { Protocol: "HTTPS", Port: "443", StatusCode: "HTTP_301" } };
    return {
      cluster, executionRole, taskRole, logGroup, taskDef, albSg, taskSg, alb, targetGroup, listener,
      ...(certificateArn ? { redirectListener: member(Listener, listenerOf(alb, 80, "HTTP", redirect)) } : {}),
      service: serviceOf(props, cluster.Arn, { taskDef, taskSg, targetGroup }, listener),
    };
  },
  "FargateAlb",
  { ...taskProps, ...balancerProps, repositoryCredentials: false },
);
