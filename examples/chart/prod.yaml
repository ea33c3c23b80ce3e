# The cache in production.
replicaCount: 2 # one for each zone
