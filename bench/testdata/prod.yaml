api:
  replicaCount: 2
