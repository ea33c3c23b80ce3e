import { Composite, createResource, env, heldElsewhere, propagate, resource, withDefaults } from "@intentius/chant";
import { phase, type Component } from "@intentius/chant/components";
import type { PostSynthCheck } from "@intentius/chant/lint/post-synth";
import { Op, build } from "@intentius/chant/op";
import { params } from "@intentius/chant/params";
import { parseYAML } from "@intentius/chant/yaml";
import * as aws from "@intentius/chant-lexicon-aws";
import * as azure from "@intentius/chant-lexicon-azure";
import * as k8s from "@intentius/chant-lexicon-k8s";
import { kubectlApply } from "@intentius/chant-lexicon-k8s/components";
import { BatchJob } from "@intentius/chant-lexicon-k8s/generated/index";
import { ApplyOp } from "@intentius/chant-lexicon-temporal";

const why = { by: "hpa", reason: "it scales" };
const container = new k8s.Container({ name: "a", image: process.env.IMAGE, livenessProbe: new k8s.Probe({ periodSeconds: 1 }) });
const template = { spec: { containers: [container, { name: "b", ports: [{ containerPort: 80, protocol: "TCP" }] }] } };

export const held = new k8s.Deployment({ spec: { replicas: heldElsewhere<number>(why), selector: {}, template } });
export const flat = new k8s.Deployment({ replicas: params.replicas, selector: {}, template: heldElsewhere(why) });
export const job = new BatchJob({ metadata: { name: held.name, labels: { tier: params.tier, env: env("dev") } }, spec: { template } });
export const widget = new k8s.Widget({ size: 3 });
export const unknown = new k8s.Certificate({ spec: { anything: true } });
export const role = new k8s.Role({ rules: [{ verbs: [k8s.StandardVerbs.get] }] });
export const { deployment, ingress } = k8s.WebApp({ name: "a", image: "b", replicas: heldElsewhere(why) });
export const metrics = k8s.MetricsServer();

export const network = aws.VpcDefault({});
export const secret = new aws.Parameter("String");
export const db = aws.RdsInstance({
  vpcId: network.vpc.VpcId,
  subnetIds: [network.privateSubnet1.SubnetId, network.privateSubnet2],
  masterPassword: aws.Ref(secret),
});
export const endpoint = aws.output(db.db.Endpoint_Address, "Endpoint");
export const fn = aws.LambdaNode({ name: aws.Sub`${aws.AWS.StackName}-fn`, Code: new aws.Function_Code({ ZipFile: "" }), Timeout: secret });

const Store = Composite((props: { name: string; days: number }) => ({
  bucket: resource(aws.Bucket, { BucketName: props.name }, { DependsOn: [fn.func] }),
  logs: new aws.LogGroup({ RetentionInDays: aws.If("Prod", props.days, aws.AWS.NoValue) }),
}));
export const store = propagate(withDefaults(Store, { days: 7 })({ name: fn.func.Arn }), { Tags: [] });
export const thing = new (createResource("My::Own::Thing", "aws", { arn: "Arn" }))({ Of: store.members.bucket }).arn;

export const size = new azure.Parameter("Number");
export const site = azure.AppService({ name: "a", location: azure.Azure.ResourceGroupLocation });
export const plan = new azure.AppServicePlan({ sku: { capacity: size }, reserved: "[parameters('linux')]" }, { DependsOn: site.plan });

export const op = Op({ name: "a", overview: "b", phases: [{ name: "c", steps: [build(".")] }] });
export const apply = ApplyOp({ name: "a", env: "prod" });
export const component: Component = { name: "a", dependsOn: [], deploy: [phase("Apply", [kubectlApply({ manifest: "a.yaml" })])] };
export const policy: PostSynthCheck = { id: "A1", description: "b", check: () => parseYAML("findings: []").findings };
