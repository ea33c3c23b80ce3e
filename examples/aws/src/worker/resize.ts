import { env } from "@intentius/chant";
import { LambdaNode, LogGroup, Parameter, S3Actions, SQSActions, Sub, asset, stackOutput } from "@intentius/chant-lexicon-aws";

// Outputs of the other stack, which is therefore deployed first.
import { bucketArn, bucketName, queueArn } from "../data/storage";

const name = `uploads-${env("staging")}-resize`;

export const retentionDays = new Parameter("Number", { description: "How long logs are kept", defaultValue: 30 });

export const logs = new LogGroup({ LogGroupName: `/aws/lambda/${name}`, RetentionInDays: retentionDays });

export const resize = LambdaNode({
  name,
  Runtime: "nodejs22.x",
  Code: asset("../../function"),
  Environment: { Variables: { BUCKET: bucketName } },
  Policies: [{
    PolicyName: "uploads",
    PolicyDocument: {
      Version: "2012-10-17",
      Statement: [
        { Sid: "Files", Effect: "Allow", Action: S3Actions.ReadOnly, Resource: [bucketArn, Sub`${bucketArn}/*`] },
        { Sid: "Jobs", Effect: "Allow", Action: SQSActions.ReceiveMessage, Resource: queueArn },
      ],
    },
  }],
});

export const functionArn = stackOutput(resize.func.Arn);
