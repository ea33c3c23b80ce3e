api:
  replicaCount: 1
  image:
    repository: registry.example.com/store/api
    tag: ""
  config:
    logLevel: info
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {memory: 256Mi}
  extraEnv: []
  nodeSelector: {}
  podAnnotations: {}
web:
  replicaCount: 1
  image:
    repository: registry.example.com/store/web
    tag: ""
  config:
    logLevel: info
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {memory: 256Mi}
  extraEnv: []
  nodeSelector: {}
  podAnnotations: {}
worker:
  replicaCount: 1
  image:
    repository: registry.example.com/store/worker
    tag: ""
  config:
    logLevel: info
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {memory: 256Mi}
  extraEnv: []
  nodeSelector: {}
  podAnnotations: {}
search:
  replicaCount: 1
  image:
    repository: registry.example.com/store/search
    tag: ""
  config:
    logLevel: info
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {memory: 256Mi}
  extraEnv: []
  nodeSelector: {}
  podAnnotations: {}
