import { Composite, type Value } from "@intentius/chant";
import { AWS, Join, Select, Split, Sub } from "@intentius/chant-lexicon-aws";
import {
  ApplicationAutoScalingScalingPolicy, ListenerRule, ScalableTarget, type EcsService, type TargetGroup,
} from "@intentius/chant-lexicon-aws/generated/index";
import { member, unlessEmpty } from "./common";
import { forwardTo, serviceOf, targetGroupOf, taskGroupOf, taskMembers, taskProps, type Task } from "./fargate";

interface Scaling {
  /** Default 1. */
  minCapacity?: Value<number>;
  maxCapacity: Value<number>;
  /** In percent; default 60. */
  cpuTarget?: Value<number>;
  scaleInCooldown?: Value<number>;
  scaleOutCooldown?: Value<number>;
}

interface EfsMount {
  fileSystemId: Value<string>;
  accessPointId?: Value<string>;
  containerPath: string;
  volumeName?: string;
  transitEncryption?: "ENABLED" | "DISABLED";
}

export interface FargateServiceProps extends Task {
  clusterArn: Value<string>;
  listenerArn: Value<string>;
  albSecurityGroupId: Value<string>;
  executionRoleArn: Value<string>;
  /** Of the listener rule: 1 to 50000. */
  priority: Value<number>;
  /** Give this, hostHeaders or both. */
  pathPatterns?: Value<string>[];
  hostHeaders?: Value<string>[];
  autoscaling?: Scaling;
  /** TaskDefinition_MountPoint instances or plain objects. */
  mountPoints?: object[];
  efsMounts?: EfsMount[];
  ulimits?: { name: string; softLimit: number; hardLimit: number }[];
}

const efsClient = "arn:aws:iam::aws:policy/AmazonElasticFileSystemClientReadWriteAccess";

function taskOf(props: FargateServiceProps): ReturnType<typeof taskMembers> {
  const { efsMounts = [], mountPoints = [], ManagedPolicyArns = [] } = props;
  const volumeName = (mount: EfsMount, i: number): string => mount.volumeName ?? `efs-${i}`;
  const volumes = efsMounts.map((mount, i) => ({
    Name: volumeName(mount, i),
    EFSVolumeConfiguration: {
      FilesystemId: mount.fileSystemId,
      AuthorizationConfig: mount.accessPointId ? { AccessPointId: mount.accessPointId } : undefined,
      TransitEncryption: mount.transitEncryption ?? "ENABLED",
    },
  }));
  const mounts = efsMounts.map((mount, i) => ({ ContainerPath: mount.containerPath, SourceVolume: volumeName(mount, i) }));
  const container = {
    MountPoints: unlessEmpty([...mounts, ...mountPoints]),
    Ulimits: props.ulimits?.map(({ name, softLimit, hardLimit }) => ({ Name: name, SoftLimit: softLimit, HardLimit: hardLimit })),
  };
  const needsClient = efsMounts.length > 0 && !ManagedPolicyArns.includes(efsClient);
  const task = needsClient ? { ...props, ManagedPolicyArns: [...ManagedPolicyArns, efsClient] } : props;
  return taskMembers(task, props.executionRoleArn, container, unlessEmpty(volumes));
}

function ruleOf({ listenerArn, priority, pathPatterns, hostHeaders }: FargateServiceProps, targetGroup: TargetGroup): ListenerRule {
  if (!pathPatterns && !hostHeaders) throw new Error("FargateService needs pathPatterns or hostHeaders");
  if (typeof priority === "number" && (priority < 1 || priority > 50000)) {
    throw new Error(`the priority of FargateService must be from 1 to 50000, not ${priority}`);
  }
  const Conditions = [
    ...(pathPatterns ? [{ Field: "path-pattern", PathPatternConfig: { Values: pathPatterns } }] : []),
    ...(hostHeaders ? [{ Field: "host-header", HostHeaderConfig: { Values: hostHeaders } }] : []),
  ];
  return member(ListenerRule, { ListenerArn: listenerArn, Priority: priority, Actions: [forwardTo(targetGroup)], Conditions });
}

function scalingMembers(
  { minCapacity = 1, maxCapacity, cpuTarget = 60, scaleInCooldown, scaleOutCooldown }: Scaling,
  clusterArn: Value<string>,
  service: EcsService,
): { scalableTarget: ScalableTarget; scalingPolicy: ApplicationAutoScalingScalingPolicy } {
  const target = {
    ServiceNamespace: "ecs",
    ScalableDimension: "ecs:service:DesiredCount",
    ResourceId: Join("/", ["service", Select(1, Split("/", clusterArn)), service.Name]),
  };
  return {
    scalableTarget: member(ScalableTarget, { ...target, MinCapacity: minCapacity, MaxCapacity: maxCapacity }),
    scalingPolicy: member(ApplicationAutoScalingScalingPolicy, {
      PolicyName: Sub`${AWS.StackName}-cpu`,
      PolicyType: "TargetTrackingScaling",
      ...target,
      TargetTrackingScalingPolicyConfiguration: {
        TargetValue: cpuTarget,
        PredefinedMetricSpecification: { PredefinedMetricType: "ECSServiceAverageCPUUtilization" },
        ScaleInCooldown: scaleInCooldown,
        ScaleOutCooldown: scaleOutCooldown,
      },
    }),
  };
}

/** A Fargate service behind a rule on an existing load balancer, such as that of AlbShared. */
export const FargateService = Composite(
  (props: FargateServiceProps) => {
    const { clusterArn, autoscaling } = props;
    const { taskRole, logGroup, taskDef } = taskOf(props);
    const taskSg = taskGroupOf(props, props.albSecurityGroupId);
    const targetGroup = targetGroupOf(props);
    const rule = ruleOf(props, targetGroup);
    const service = serviceOf(props, clusterArn, { taskDef, taskSg, targetGroup }, rule);
    return {
      taskRole, logGroup, taskDef, taskSg, targetGroup, rule, service,
      ...(autoscaling ? scalingMembers(autoscaling, clusterArn, service) : {}),
    };
  },
  "FargateService",
  {
    ...taskProps, clusterArn: true, listenerArn: true, albSecurityGroupId: true, executionRoleArn: true, priority: true,
    pathPatterns: false, hostHeaders: false, autoscaling: false, mountPoints: false, efsMounts: false, ulimits: false,
  },
);
