// Functions with a table or a bucket of their own.

import { Composite, type Value, type Declarable } from "@intentius/chant";
import { AWS, DynamoDBActions, Join, S3Actions, Sub } from "@intentius/chant-lexicon-aws";
import { Bucket, EventSourceMapping, Table, type Function, type Permission, type Role } from "@intentius/chant-lexicon-aws/generated/index";
import { allow, inlinePolicy, member, type Overrides } from "./common";
import { functionMembers, functionProps, invocation, type FunctionMember, type LambdaFunctionProps } from "./lambda";

type Access = "ReadOnly" | "ReadWrite" | "Full";

function actionsFor(groups: Record<Access, readonly string[]>, access: Access): readonly string[] {
  if (!groups[access]) throw new Error(`access must be ReadOnly, ReadWrite or Full, not "${access}"`);
  return groups[access];
}

export interface LambdaDynamoDBProps extends LambdaFunctionProps {
  tableName?: Value<string>;
  partitionKey: string;
  sortKey?: string;
  /** Default ReadWrite. */
  access?: Access | "None";
  /** Feeds the table's changes to the function. */
  streams?: {
    viewType?: "NEW_IMAGE" | "OLD_IMAGE" | "NEW_AND_OLD_IMAGES" | "KEYS_ONLY";
    batchSize?: Value<number>;
    startingPosition?: "TRIM_HORIZON" | "LATEST";
    bisectOnFunctionError?: Value<boolean>;
  };
  defaults?: Overrides<FunctionMember | "table" | "eventSourceMapping">;
}

const streamActions = ["dynamodb:GetRecords", "dynamodb:GetShardIterator", "dynamodb:DescribeStream", "dynamodb:ListStreams"];

function tableOf({ tableName, partitionKey, sortKey, streams }: LambdaDynamoDBProps): object {
  const keys = [{ AttributeName: partitionKey, KeyType: "HASH" }, ...(sortKey ? [{ AttributeName: sortKey, KeyType: "RANGE" }] : [])];
  return {
    TableName: tableName,
    BillingMode: "PAY_PER_REQUEST",
    AttributeDefinitions: keys.map(({ AttributeName }) => ({ AttributeName, AttributeType: "S" })),
    KeySchema: keys,
    StreamSpecification: streams && { StreamViewType: streams.viewType ?? "NEW_AND_OLD_IMAGES" },
  };
}

/** An on-demand table, and a function that finds it in TABLE_NAME. */
export const LambdaDynamoDB = Composite(
  (props: LambdaDynamoDBProps) => {
    const { access = "ReadWrite", streams, defaults } = props;
    const table = member(Table, tableOf(props), defaults?.table);
    const policies: object[] = [];
    if (access !== "None") policies.push(inlinePolicy(`DynamoDB${access}`, [allow(actionsFor(DynamoDBActions, access), table.Arn)]));
    if (streams) policies.push(inlinePolicy("DynamoDBStreamRead", [allow(streamActions, table.StreamArn)]));
    const { role, func } = functionMembers(props, { policies, variables: { TABLE_NAME: table } });
    const mapping = streams && {
      FunctionName: func.Arn,
      EventSourceArn: table.StreamArn,
      StartingPosition: streams.startingPosition ?? "TRIM_HORIZON",
      BatchSize: streams.batchSize,
      BisectBatchOnFunctionError: streams.bisectOnFunctionError,
    };
    return {
      table, role, func,
      ...(mapping ? { eventSourceMapping: member(EventSourceMapping, mapping, defaults?.eventSourceMapping) } : {}),
    };
  },
  "LambdaDynamoDB",
  { ...functionProps, partitionKey: true, tableName: false, sortKey: false, access: false, streams: false },
);

interface Trigger {
  /** Default s3:ObjectCreated:*. */
  events?: string[];
  prefix?: Value<string>;
  suffix?: Value<string>;
}

export interface LambdaS3Props extends LambdaFunctionProps {
  bucketName?: Value<string>;
  /** Default ReadWrite. */
  access?: Access;
  /** Invokes the function on the bucket's events. Give bucketName with it. */
  trigger?: Trigger;
  defaults?: Overrides<FunctionMember | "bucket">;
}

function bucketOf(props: LambdaS3Props, NotificationConfiguration?: object, after?: Declarable): Bucket {
  const settings = {
    BucketName: props.bucketName,
    BucketEncryption: { ServerSideEncryptionConfiguration: [{ ServerSideEncryptionByDefault: { SSEAlgorithm: "AES256" } }] },
    PublicAccessBlockConfiguration: { BlockPublicAcls: true, BlockPublicPolicy: true, IgnorePublicAcls: true, RestrictPublicBuckets: true },
    NotificationConfiguration,
  };
  return member(Bucket, settings, props.defaults?.bucket, after);
}

function bucketUser(props: LambdaS3Props, name: Value<string>, arns: Value<string>[]): { role: Role; func: Function } {
  const { access = "ReadWrite" } = props;
  const policy = inlinePolicy(`S3${access}`, [allow(actionsFor(S3Actions, access), arns)]);
  return functionMembers(props, { policies: [policy], variables: { BUCKET_NAME: name } });
}

function notificationsOf({ events = ["s3:ObjectCreated:*"], prefix, suffix }: Trigger, func: Function): object {
  const Rules = [...(prefix ? [{ Name: "prefix", Value: prefix }] : []), ...(suffix ? [{ Name: "suffix", Value: suffix }] : [])];
  const Filter = Rules.length > 0 ? { S3Key: { Rules } } : undefined;
  return { LambdaConfigurations: events.map((Event) => ({ Event, Function: func.Arn, Filter })) };
}

/** A private, encrypted bucket, and a function that finds it in BUCKET_NAME. */
export const LambdaS3 = Composite(
  (props: LambdaS3Props): { bucket: Bucket; role: Role; func: Function; permission?: Permission } => {
    if (!props.trigger) {
      const bucket = bucketOf(props);
      return { bucket, ...bucketUser(props, bucket, [bucket.Arn, Sub`${bucket.Arn}/*`]) };
    }
    // The bucket refers to the function, so the function can know the bucket only by name.
    const name = props.bucketName ?? Sub`${AWS.StackName}-bucket`;
    const arn = Join("", ["arn:aws:s3:::", name]);
    const { role, func } = bucketUser(props, name, [arn, Join("", ["arn:aws:s3:::", name, "/*"])]);
    const permission = invocation(func, "s3.amazonaws.com", arn);
    return { bucket: bucketOf(props, notificationsOf(props.trigger, func), permission), role, func, permission };
  },
  "LambdaS3",
  { ...functionProps, bucketName: false, access: false, trigger: false },
);
