Deployment: &workload
  apiVersion: apps/v1
  spec:
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec:
        containers: [{name: c, image: "nginx:1"}]
        volumes: [{name: data, emptyDir: {}}]
StatefulSet: *workload
DaemonSet: *workload
Job:
  apiVersion: batch/v1
  spec: &job
    template:
      spec: {restartPolicy: Never, containers: [{name: c, image: "nginx:1"}]}
CronJob: {apiVersion: batch/v1, spec: {schedule: "@daily", jobTemplate: {spec: *job}}}
HorizontalPodAutoscaler:
  apiVersion: autoscaling/v2
  spec: {maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}
PodDisruptionBudget: {apiVersion: policy/v1}
Service: {apiVersion: v1, spec: {ports: [{port: 80}]}}
Ingress: {apiVersion: networking.k8s.io/v1, spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}}
NetworkPolicy: {apiVersion: networking.k8s.io/v1}
ConfigMap: {apiVersion: v1}
Secret: {apiVersion: v1}
Namespace: {apiVersion: v1}
ResourceQuota: {apiVersion: v1}
LimitRange: {apiVersion: v1}
PersistentVolume: {apiVersion: v1}
PersistentVolumeClaim: {apiVersion: v1, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
PriorityClass: {apiVersion: scheduling.k8s.io/v1}
Role: {apiVersion: rbac.authorization.k8s.io/v1}
ClusterRole: {apiVersion: rbac.authorization.k8s.io/v1}
RoleBinding: &binding
  apiVersion: rbac.authorization.k8s.io/v1
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
ClusterRoleBinding: *binding
CustomResourceDefinition:
  apiVersion: apiextensions.k8s.io/v1
  metadata: {name: refusals.example.com}
  spec:
    group: example.com
    scope: Namespaced
    names: {plural: refusals, kind: Refusal}
    versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
