import { env } from "@intentius/chant";
import {
  Bucket, LogGroup, ManagedPolicy, Parameter, Queue, Role,
  S3Actions, SQSActions, Sub, defaultTags, stackOutput,
} from "@intentius/chant-lexicon-aws";

const name = `uploads-${env("staging")}`;

export const tags = defaultTags([{ Key: "team", Value: "media" }]);

export const retentionDays = new Parameter("Number", { description: "How long logs are kept", defaultValue: 30 });

export const files = new Bucket(
  { VersioningConfiguration: { Status: "Enabled" } },
  { DeletionPolicy: "Retain", UpdateReplacePolicy: "Retain" },
);

export const jobs = new Queue({ QueueName: `${name}-jobs`, VisibilityTimeout: 120 });

export const logs = new LogGroup({ LogGroupName: `/${name}/worker`, RetentionInDays: retentionDays });

export const access = new ManagedPolicy({
  PolicyDocument: {
    Version: "2012-10-17",
    Statement: [
      { Sid: "Files", Effect: "Allow", Action: S3Actions.ReadOnly, Resource: [files.Arn, Sub`${files.Arn}/*`] },
      { Sid: "Jobs", Effect: "Allow", Action: SQSActions.ReceiveMessage, Resource: jobs.Arn },
    ],
  },
});

export const worker = new Role({
  Description: "Processes uploads",
  ManagedPolicyArns: [access],
  AssumeRolePolicyDocument: {
    Version: "2012-10-17",
    Statement: [{ Effect: "Allow", Principal: { Service: "ecs-tasks.amazonaws.com" }, Action: "sts:AssumeRole" }],
  },
});

export const bucketArn = stackOutput(files.Arn, { description: "Where uploads are stored" });
