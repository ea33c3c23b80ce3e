// Functions that another service invokes.

import { Composite, type Value } from "@intentius/chant";
import { SQSActions } from "@intentius/chant-lexicon-aws";
import {
  EventRule, EventSourceMapping, Queue, Subscription, Topic, type Function, type Permission, type Role,
} from "@intentius/chant-lexicon-aws/generated/index";
import { allow, inlinePolicy, member, type Overrides } from "./common";
import { functionMembers, functionProps, invocation, type FunctionMember, type LambdaFunctionProps } from "./lambda";

export interface LambdaApiProps extends LambdaFunctionProps {
  sourceArn?: Value<string>;
  defaults?: Overrides<FunctionMember | "permission">;
}

/** A function that API Gateway may invoke. The API is the caller's to declare. */
export const LambdaApi = Composite(
  (props: LambdaApiProps) => {
    const { role, func } = functionMembers(props);
    return { role, func, permission: invocation(func, "apigateway.amazonaws.com", props.sourceArn, props.defaults?.permission) };
  },
  "LambdaApi",
  { ...functionProps, sourceArn: false },
);

export interface LambdaEventBridgeProps extends LambdaFunctionProps {
  ruleName?: Value<string>;
  schedule?: Value<string>;
  eventPattern?: object;
  /** Default true. */
  enabled?: boolean;
  defaults?: Overrides<FunctionMember | "rule" | "permission">;
}

function ruleMembers(props: LambdaEventBridgeProps): { role: Role; func: Function; rule: EventRule; permission: Permission } {
  const { enabled = true, defaults } = props;
  const { role, func } = functionMembers(props);
  const settings = {
    Name: props.ruleName,
    ScheduleExpression: props.schedule,
    EventPattern: props.eventPattern,
    State: enabled ? "ENABLED" : "DISABLED",
    Targets: [{ Arn: func.Arn, Id: "Target0" }],
  };
  const rule = member(EventRule, settings, defaults?.rule);
  return { role, func, rule, permission: invocation(func, "events.amazonaws.com", rule.Arn, defaults?.permission) };
}

/** A function that an EventBridge rule invokes. Give a schedule, an eventPattern or both. */
export const LambdaEventBridge = Composite(
  (props: LambdaEventBridgeProps) => {
    const { rule, role, func, permission } = ruleMembers(props);
    return { rule, role, func, permission };
  },
  "LambdaEventBridge",
  { ...functionProps, ruleName: false, schedule: false, eventPattern: false, enabled: false },
);

export interface LambdaScheduledProps extends Omit<LambdaEventBridgeProps, "eventPattern"> {
  schedule: Value<string>;
}

/** A function that runs on a schedule. */
export const LambdaScheduled = Composite(
  (props: LambdaScheduledProps) => ruleMembers(props),
  "LambdaScheduled",
  { ...functionProps, schedule: true, ruleName: false, enabled: false },
);

export const ScheduledLambda = LambdaScheduled;
export type ScheduledLambdaProps = LambdaScheduledProps;

export interface LambdaSnsProps extends LambdaFunctionProps {
  topicName?: Value<string>;
  defaults?: Overrides<FunctionMember | "topic" | "subscription" | "permission">;
}

/** A topic, and a function that subscribes to it. */
export const LambdaSns = Composite(
  (props: LambdaSnsProps) => {
    const { defaults } = props;
    const topic = member(Topic, { TopicName: props.topicName }, defaults?.topic);
    const { role, func } = functionMembers(props);
    return {
      topic, role, func,
      subscription: member(Subscription, { TopicArn: topic.TopicArn, Protocol: "lambda", Endpoint: func.Arn }, defaults?.subscription),
      permission: invocation(func, "sns.amazonaws.com", topic.TopicArn, defaults?.permission),
    };
  },
  "LambdaSns",
  { ...functionProps, topicName: false },
);

export interface LambdaSqsProps extends LambdaFunctionProps {
  queueName?: Value<string>;
  /** Default 10. */
  batchSize?: Value<number>;
  /** In seconds. */
  maxBatchingWindow?: Value<number>;
  defaults?: Overrides<FunctionMember | "queue" | "eventSourceMapping">;
}

/** A queue, and a function that consumes it. */
export const LambdaSqs = Composite(
  (props: LambdaSqsProps) => {
    const { batchSize = 10, defaults } = props;
    const queue = member(Queue, { QueueName: props.queueName }, defaults?.queue);
    const { role, func } = functionMembers(props, { policies: [inlinePolicy("SQSReceive", [allow(SQSActions.ReceiveMessage, queue.Arn)])] });
    const mapping = {
      EventSourceArn: queue.Arn,
      FunctionName: func.Arn,
      BatchSize: batchSize,
      MaximumBatchingWindowInSeconds: props.maxBatchingWindow,
    };
    return { queue, role, func, eventSourceMapping: member(EventSourceMapping, mapping, defaults?.eventSourceMapping) };
  },
  "LambdaSqs",
  { ...functionProps, queueName: false, batchSize: false, maxBatchingWindow: false },
);
