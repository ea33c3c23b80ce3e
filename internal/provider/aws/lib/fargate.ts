// The parts of a Fargate service behind a load balancer.

import { type Value, type Declarable } from "@intentius/chant";
import { AWS, ECRActions, LogsActions, Sub } from "@intentius/chant-lexicon-aws";
import { EcsService, LogGroup, SecurityGroup, TargetGroup, TaskDefinition, type Role } from "@intentius/chant-lexicon-aws/generated/index";
import {
  allow, inlinePolicy, member, permissionProps, serviceRole, tcpIngress, unlessEmpty, type Identifiers, type Overrides, type Permitted,
} from "./common";

export type TaskMember = "taskRole" | "taskDef" | "targetGroup" | "service";

export interface Task extends Permitted {
  image: Value<string>;
  /** Default 80. */
  containerPort?: Value<number>;
  /** Default "256". */
  cpu?: Value<string>;
  /** Default "512". */
  memory?: Value<string>;
  /** Default 2. */
  desiredCount?: Value<number>;
  vpcId: Value<string>;
  privateSubnetIds: Identifiers;
  healthCheckPath?: Value<string>;
  environment?: Record<string, Value<string>>;
  command?: Value<string>[];
  /** Default 30. */
  logRetentionDays?: Value<number>;
  defaults?: Overrides<TaskMember>;
}

export const taskProps = {
  ...permissionProps, image: true, vpcId: true, privateSubnetIds: true, containerPort: false, cpu: false, memory: false,
  desiredCount: false, healthCheckPath: false, environment: false, command: false, logRetentionDays: false, defaults: false,
} as const;

const containerName = "app";

function portOf(task: Task): Value<number> {
  return task.containerPort ?? 80;
}

/** The role with which ECS pulls images and writes logs. */
export function executionRoleOf(overrides: object | undefined, registrySecret?: Value<string>): Role {
  const statements = [allow(ECRActions.Pull, "*"), allow(LogsActions.Write, "*")];
  if (registrySecret) statements.push(allow(["secretsmanager:GetSecretValue"], registrySecret));
  return serviceRole("ecs-tasks.amazonaws.com", { Policies: [inlinePolicy("ExecutionPolicy", statements)] }, overrides);
}

export function taskMembers(
  task: Task,
  ExecutionRoleArn: Value<string>,
  container: object,
  Volumes?: readonly object[],
): { taskRole: Role; logGroup: LogGroup; taskDef: TaskDefinition } {
  const { cpu = "256", memory = "512", environment = {}, logRetentionDays = 30, ManagedPolicyArns, Policies, defaults } = task;
  const taskRole = serviceRole("ecs-tasks.amazonaws.com", { ManagedPolicyArns, Policies }, defaults?.taskRole);
  const logGroup = member(LogGroup, { RetentionInDays: logRetentionDays });
  const app = {
    Name: containerName,
    Image: task.image,
    Essential: true,
    PortMappings: [{ ContainerPort: portOf(task), Protocol: "tcp" }],
    LogConfiguration: {
      LogDriver: "awslogs",
      Options: { "awslogs-group": logGroup, "awslogs-region": Sub`${AWS.Region}`, "awslogs-stream-prefix": "ecs" },
    },
    Environment: unlessEmpty(Object.entries(environment).map(([name, value]) => ({ Name: name, Value: value }))),
    Command: task.command,
    ...container,
  };
  const definition = {
    NetworkMode: "awsvpc",
    RequiresCompatibilities: ["FARGATE"],
    Cpu: cpu,
    Memory: memory,
    ExecutionRoleArn,
    TaskRoleArn: taskRole.Arn,
    ContainerDefinitions: [app],
    Volumes,
  };
  return { taskRole, logGroup, taskDef: member(TaskDefinition, definition, defaults?.taskDef) };
}

export function taskGroupOf(task: Task, SourceSecurityGroupId: Value<string>): SecurityGroup {
  const SecurityGroupIngress = [tcpIngress(portOf(task), { SourceSecurityGroupId })];
  return member(SecurityGroup, { GroupDescription: "Fargate task security group", VpcId: task.vpcId, SecurityGroupIngress });
}

export function targetGroupOf(task: Task): TargetGroup {
  const group = { TargetType: "ip", Protocol: "HTTP", Port: portOf(task), VpcId: task.vpcId, HealthCheckPath: task.healthCheckPath ?? "/" };
  return member(TargetGroup, group, task.defaults?.targetGroup);
}

export function forwardTo(targetGroup: TargetGroup): object {
  return { Type: "forward", TargetGroupArn: targetGroup.TargetGroupArn };
}

/** The service, which waits for route: ECS refuses a target group that no load balancer uses yet. */
export function serviceOf(
  task: Task,
  Cluster: Value<string>,
  parts: { taskDef: TaskDefinition; taskSg: SecurityGroup; targetGroup: TargetGroup },
  route: Declarable,
): EcsService {
  const service = {
    Cluster,
    TaskDefinition: parts.taskDef.TaskDefinitionArn,
    LaunchType: "FARGATE",
    DesiredCount: task.desiredCount ?? 2,
    HealthCheckGracePeriodSeconds: 60,
    LoadBalancers: [{ ContainerName: containerName, ContainerPort: portOf(task), TargetGroupArn: parts.targetGroup.TargetGroupArn }],
    NetworkConfiguration: {
      AwsvpcConfiguration: { Subnets: task.privateSubnetIds, SecurityGroups: [parts.taskSg.GroupId], AssignPublicIp: "DISABLED" },
    },
  };
  return member(EcsService, service, task.defaults?.service, route);
}
