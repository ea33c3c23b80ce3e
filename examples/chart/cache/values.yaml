replicaCount: 1
image:
  repository: registry.example.com/valkey
  tag: ""
# A random one is made if this is empty.
password: ""
extraEnv: []
podAnnotations: {}
nodeSelector: {}
resources:
  limits:
    memory: 256Mi
