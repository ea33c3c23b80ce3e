import { heldElsewhere, type ChantConfig } from "@intentius/chant";
import { params } from "@intentius/chant/params";
import { Bucket, LambdaNode, Queue } from "@intentius/chant-lexicon-aws";
import { StorageAccount } from "@intentius/chant-lexicon-azure";
import { ArgoAppFor, ConfigMap, Container, Deployment, Service, WebApp, Widget } from "@intentius/chant-lexicon-k8s";

const pod = { selector: {}, template: {} };
const why = { by: "hpa", reason: "it scales" };

new Deployment({ spec: { ...pod, replicsa: 2 } }); // error: 'replicsa' does not exist
new Deployment({ spec: { ...pod, replicas: "two" } }); // error: not assignable
new Deployment({ spec: { ...pod, replicas: heldElsewhere<string>(why) } }); // error: Held<string>
new Deployment({ spec: { ...pod, replicas: new ConfigMap({}).name } }); // error: not assignable
new Deployment({ spec: { template: {} } }); // error: 'selector'
new Service({ ports: [{ port: 80, targetport: 80 }] }); // error: 'targetport' does not exist
new Container({ name: "a", imag: "b" }); // error: 'imag' does not exist
new Widget({ spec: { size: "large" } }); // error: not assignable
WebApp({ name: "a", image: "b", replica: 2 }); // error: 'replica' does not exist
WebApp({ name: "a" }); // error: 'image'
WebApp({ name: "a", image: "b", replicas: heldElsewhere<string>(why) }); // error: Held<string>
WebApp({ name: "a", image: "b" }).deploymnt; // error: 'deploymnt' does not exist
ArgoAppFor("a", { repo: "b" }); // error: 'path'

new Bucket({ BuckteName: "a" }); // error: 'BuckteName' does not exist
new Bucket({}).Arm; // error: 'Arm' does not exist
new Bucket({}, { DeletionPolcy: "Retain" }); // error: 'DeletionPolcy' does not exist
new Queue({ VisibilityTimeout: "long" }); // error: not assignable
new Queue({ VisibilityTimeout: heldElsewhere<string>(why) }); // error: Held<string>
LambdaNode({ name: "a", Code: { Zipfile: "b" } }); // error: 'Zipfile' does not exist

const account = { kind: "StorageV2", sku: { name: "Standard_LRS" } };
new StorageAccount({ ...account, acessTier: "Hot" }); // error: 'acessTier' does not exist
new StorageAccount({ ...account, allowBlobPublicAccess: "no" }); // error: not assignable

params.teir; // error: 'teir' does not exist
({ ownership: { stak: "a" } }) satisfies ChantConfig; // error: 'stak' does not exist
({ k8s: { profiles: { prod: { contxt: "a" } } } }) satisfies ChantConfig; // error: 'contxt' does not exist
