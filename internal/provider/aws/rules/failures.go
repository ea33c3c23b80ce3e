package rules

import (
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/lexicon/linting"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
)

func retiredRuntime(p *linting.Pass, r *lexicon.Resource) {
	retired := strings.Fields(`nodejs nodejs4.3 nodejs6.10 nodejs8.10 nodejs10.x nodejs12.x nodejs14.x nodejs16.x nodejs18.x
		python2.7 python3.6 python3.7 python3.8 python3.9 ruby2.5 ruby2.7 java8 go1.x provided
		dotnetcore1.0 dotnetcore2.0 dotnetcore2.1 dotnetcore3.1 dotnet5.0 dotnet6 dotnet7`)
	if v := r.Body.Get("Runtime"); linting.Is(v, retired...) {
		p.Report(r, v, "the runtime %s is retired, and gets no security patches", v)
	}
}

func taskContainers(p *linting.Pass, r *lexicon.Resource) {
	for _, c := range r.Body.Get("ContainerDefinitions").Items() {
		if v := c.Get("Privileged"); linting.Is(v, "true") {
			p.Report(r, v, "a container is privileged, so it is root on its host")
		}
		if image := c.Get("Image"); linting.Unpinned(image.Str()) {
			p.Report(r, image, "image %s is not pinned, so latest is pulled and may change", image).Fix("give it a version tag or a digest")
		}
	}
}

func visibilityTimeout(p *linting.Pass, r *lexicon.Resource) {
	queue := target(p, r, r.Body.Get("EventSourceArn"), "AWS::SQS::Queue")
	function := target(p, r, r.Body.Get("FunctionName"), "AWS::Lambda::Function")
	if queue == nil || function == nil {
		return
	}
	const queueDefault = 30
	visibility, known := number(linting.Or(queue.Body.Get("VisibilityTimeout"), value.Number(queueDefault)))
	if timeout, _ := number(function.Body.Get("Timeout")); known && timeout > visibility {
		p.Report(queue, linting.Or(queue.Body.Get("VisibilityTimeout"), queue.Body),
			"its visibility timeout of %d s is below the %d s of %s, so Lambda refuses the mapping", visibility, timeout, function.Name).
			Fix("raise VisibilityTimeout").Set(queue.Body, timeout, "VisibilityTimeout")
	}
}

func noCertificate(p *linting.Pass, r *lexicon.Resource) {
	if v := r.Body.Get("Protocol"); linting.Is(v, "HTTPS", "TLS") && lacks(r, "Certificates") {
		p.Report(r, v, "a listener for %s without a certificate is rejected", v).
			Fix("pass certificateArn to the composite, or set Certificates")
	}
}

func idleKey(p *linting.Pass, r *lexicon.Resource) {
	alwaysKeyed := r.Body.Get("KmsKeyId").Defined() && !r.Body.Get("KmsKeyId", "Fn::If").Defined()
	if v := r.Body.Get("StorageEncrypted"); alwaysKeyed && linting.Is(v, "false") {
		p.Report(r, v, "a KMS key for storage that is not encrypted is rejected").Fix("pass storageEncrypted: true, or leave kmsKeyId out").Set(v, true)
	}
}

func throughput(p *linting.Pass, r *lexicon.Resource) {
	if mode := r.Body.Get("ThroughputMode"); linting.Is(mode, "provisioned") && lacks(r, "ProvisionedThroughputInMibps") {
		p.Report(r, mode, "provisioned throughput needs ProvisionedThroughputInMibps").
			Fix(`set it, or pass throughputMode: "bursting" or "elastic"`)
	} else if linting.Is(mode, "elastic") && linting.Is(r.Body.Get("PerformanceMode"), "maxIO") {
		p.Report(r, mode, "elastic throughput cannot be combined with maxIO").Fix(`pass performanceMode: "generalPurpose"`).
			Set(r.Body, "generalPurpose", "PerformanceMode")
	}
}

func straySubnet(p *linting.Pass, r *lexicon.Resource) {
	vpc := target(p, r, r.Body.Get("VpcId"), "AWS::EC2::VPC")
	if vpc == nil {
		return
	}
	blocks := []value.Value{vpc.Body.Get("CidrBlock")}
	for _, more := range p.Of("AWS::EC2::VPCCidrBlock") {
		if target(p, more, more.Body.Get("VpcId"), "AWS::EC2::VPC") == vpc && lacks(more, "AmazonProvidedIpv6CidrBlock") {
			blocks = append(blocks, more.Body.Get("CidrBlock"))
		}
	}
	if block := r.Body.Get("CidrBlock"); linting.Outside(block, blocks) {
		p.Report(r, block, "subnet %s lies outside its VPC, %s", block, blocks[0]).
			Fix("give each subnet a range within it; for VpcDefault, pass publicSubnet1Cidr, privateSubnet1Cidr and so on")
	}
}

func idleEventRule(p *linting.Pass, r *lexicon.Resource) {
	if lacks(r, "ScheduleExpression", "EventPattern") {
		p.Report(r, r.Body, "a rule with neither a schedule nor an event pattern is rejected").
			Fix("pass schedule or eventPattern to the composite, or set ScheduleExpression or EventPattern")
	}
}

func unnamedTrigger(p *linting.Pass, r *lexicon.Resource) {
	if !lacks(r, "BucketName") {
		return
	}
	for _, notification := range r.Body.Get("NotificationConfiguration", "LambdaConfigurations").Items() {
		function := target(p, r, notification.Get("Function"), "AWS::Lambda::Function")
		permissions := slices.DeleteFunc(p.Of("AWS::Lambda::Permission"), func(permission *lexicon.Resource) bool {
			return function == nil || !linting.Is(permission.Body.Get("Principal"), "s3.amazonaws.com") ||
				target(p, permission, permission.Body.Get("FunctionName"), "AWS::Lambda::Function") != function
		})
		fits := func(permission *lexicon.Resource) bool {
			arn := permission.Body.Get("SourceArn").JSON()
			namesThisBucket := strings.Contains(arn, "${"+r.Info.(*template.Member).ID+"}")
			return namesThisBucket || !strings.Contains(arn, ":s3:::") || strings.Contains(arn, "*")
		}
		if len(permissions) > 0 && !slices.ContainsFunc(permissions, fits) {
			p.Report(r, r.Body, "the bucket gets a generated name, but %s allows a bucket with a fixed one, so S3 refuses the notification",
				permissions[0].Name).
				Fix("pass bucketName to the composite, or set BucketName")
			return
		}
	}
}
