package aws

import (
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

// actions returns the constants that group IAM actions, such as S3Actions.ReadOnly.
func actions() map[string]value.Value {
	return map[string]value.Value{
		"DynamoDBActions": actionGroups("dynamodb",
			"ReadOnly: GetItem BatchGetItem Query Scan DescribeTable ConditionCheckItem",
			"WriteOnly: PutItem UpdateItem DeleteItem BatchWriteItem",
			"ReadWrite: GetItem BatchGetItem Query Scan DescribeTable ConditionCheckItem PutItem UpdateItem DeleteItem BatchWriteItem",
			"Full: *",
			"GetItem: GetItem BatchGetItem",
			"PutItem: PutItem BatchWriteItem",
			"Query: Query",
			"Scan: Scan",
		),
		"ECRActions": actionGroups("ecr",
			"Pull: GetAuthorizationToken BatchCheckLayerAvailability GetDownloadUrlForLayer BatchGetImage",
			"Full: *",
		),
		"ECSActions": actionGroups("ecs",
			"RunTask: RunTask StopTask DescribeTasks",
			"Service: CreateService UpdateService DeleteService DescribeServices",
			"Full: *",
		),
		"IAMActions": actionGroups("iam",
			"PassRole: PassRole",
		),
		"LambdaActions": actionGroups("lambda",
			"Invoke: InvokeFunction InvokeAsync",
			"ReadOnly: GetFunction GetFunctionConfiguration GetPolicy ListVersionsByFunction ListAliases",
			"Full: *",
		),
		"LogsActions": actionGroups("logs",
			"Write: CreateLogStream PutLogEvents",
			"Full: *",
		),
		"S3Actions": actionGroups("s3",
			"ReadOnly: GetObject GetObjectVersion GetBucketLocation ListBucket ListBucketVersions",
			"WriteOnly: PutObject DeleteObject PutObjectAcl AbortMultipartUpload",
			"ReadWrite: GetObject GetObjectVersion GetBucketLocation ListBucket ListBucketVersions "+
				"PutObject DeleteObject PutObjectAcl AbortMultipartUpload",
			"Full: *",
			"GetObject: GetObject GetObjectVersion",
			"PutObject: PutObject AbortMultipartUpload",
			"DeleteObject: DeleteObject DeleteObjectVersion",
			"ListObjects: ListBucket ListBucketVersions",
		),
		"SNSActions": actionGroups("sns",
			"Publish: Publish",
			"Subscribe: Subscribe Unsubscribe",
			"Full: *",
		),
		"SQSActions": actionGroups("sqs",
			"SendMessage: SendMessage GetQueueUrl GetQueueAttributes",
			"ReceiveMessage: ReceiveMessage DeleteMessage ChangeMessageVisibility GetQueueUrl GetQueueAttributes",
			"Full: *",
		),
	}
}

// actionGroups returns an object of a service's groups, each written "Name: Action Action".
func actionGroups(service string, groups ...string) value.Value {
	var fields []value.Field
	for _, group := range groups {
		key, list, _ := strings.Cut(group, ":")
		var items []value.Value
		for action := range strings.FieldsSeq(list) {
			items = append(items, value.String(service+":"+action))
		}
		fields = append(fields, value.F(key, value.List(items...)))
	}
	return value.Record(fields...)
}
