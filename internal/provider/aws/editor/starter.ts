import { Bucket, S3BucketPolicy, Sub, stackOutput } from "@intentius/chant-lexicon-aws";

// Whatever a file exports is a resource of the project.
export const files = new Bucket(
  {
    VersioningConfiguration: { Status: "Enabled" },
    BucketEncryption: { ServerSideEncryptionConfiguration: [{ ServerSideEncryptionByDefault: { SSEAlgorithm: "AES256" } }] },
    PublicAccessBlockConfiguration: { BlockPublicAcls: true, BlockPublicPolicy: true, IgnorePublicAcls: true, RestrictPublicBuckets: true },
  },
  { DeletionPolicy: "Retain", UpdateReplacePolicy: "Retain" },
);

// A resource used as a value is a Ref, and its attributes are Fn::GetAtt.
export const tlsOnly = new S3BucketPolicy({
  Bucket: files,
  PolicyDocument: {
    Version: "2012-10-17",
    Statement: [
      {
        Effect: "Deny",
        Principal: "*",
        Action: "s3:*",
        Resource: [files.Arn, Sub`${files.Arn}/*`],
        Condition: { Bool: { "aws:SecureTransport": "false" } },
      },
    ],
  },
});

export const bucketArn = stackOutput(files.Arn);
