import { env } from "@intentius/chant";
import { Bucket, Queue, Ref, defaultTags, stackOutput } from "@intentius/chant-lexicon-aws";

export const tags = defaultTags([{ Key: "team", Value: "media" }]);

export const files = new Bucket(
  { VersioningConfiguration: { Status: "Enabled" } },
  { DeletionPolicy: "Retain", UpdateReplacePolicy: "Retain" },
);

export const jobs = new Queue({ QueueName: `uploads-${env("staging")}-jobs`, VisibilityTimeout: 120 });

export const bucketName = stackOutput(Ref(files), { description: "Where uploads are stored" });
export const bucketArn = stackOutput(files.Arn);
export const queueArn = stackOutput(jobs.Arn);
