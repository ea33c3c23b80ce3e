import { Composite, type Value } from "@intentius/chant";
import {
  Sbnamespaces_topics, ServiceBusNamespace, namespaces_queues, namespaces_topics_subscriptions,
} from "@intentius/chant-lexicon-azure/generated/index";
import { childName, member, placedProps, placement, suffixed, type Overrides, type Placed } from "./common";

export interface ServiceBusPipelineProps extends Placed {
  /** Default <name>-queue, or <name>-topic. */
  entityName?: Value<string>;
  /** A topic and a subscription instead of a queue. */
  useTopic?: boolean;
  /** Default <entityName>-sub. */
  subscriptionName?: Value<string>;
  defaults?: Overrides<"namespace" | "queue" | "topic" | "subscription">;
}

const busVersion = "2022-10-01-preview";

function queueMember({ name, entityName = suffixed(name, "queue"), defaults }: ServiceBusPipelineProps): { queue: namespaces_queues } {
  const queue = { name: childName(name, entityName), maxSizeInMegabytes: 1024, lockDuration: "PT1M", maxDeliveryCount: 10 };
  return { queue: member(namespaces_queues, busVersion, queue, defaults?.queue) };
}

function topicMembers(props: ServiceBusPipelineProps): { topic: Sbnamespaces_topics; subscription: namespaces_topics_subscriptions } {
  const { name, entityName = suffixed(name, "topic"), subscriptionName = suffixed(entityName, "sub"), defaults } = props;
  const path = childName(name, entityName);
  const topic = member(Sbnamespaces_topics, busVersion, { name: path, maxSizeInMegabytes: 1024 }, defaults?.topic);
  const subscription = { name: childName(path, subscriptionName), maxDeliveryCount: 10 };
  return { topic, subscription: member(namespaces_topics_subscriptions, busVersion, subscription, defaults?.subscription, topic) };
}

/** A Service Bus namespace with a queue, or with a topic and a subscription. */
export const ServiceBusPipeline = Composite(
  (props: ServiceBusPipelineProps) => {
    const namespace = { ...placement(props), sku: { name: "Standard", tier: "Standard" }, minimumTlsVersion: "1.2" };
    return {
      namespace: member(ServiceBusNamespace, busVersion, namespace, props.defaults?.namespace),
      ...(props.useTopic ? topicMembers(props) : {}),
      ...(props.useTopic ? {} : queueMember(props)),
    };
  },
  "ServiceBusPipeline",
  { ...placedProps, entityName: false, useTopic: false, subscriptionName: false },
);
