apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels:
    tier: front
spec:
  replicas: 1
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
        - name: web
          image: registry.test:5000/web:1.0
          env:
            - name: A
              value: a
            - name: B
              value: b
            - name: C
              value: c
          envFrom:
            - configMapRef:
                name: settings
          resources:
            limits:
              memory: 64Mi
        - name: proxy
          image: proxy:1
          args: [--port, "80"]
---
apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  selector:
    app: web
  ports:
    - port: 80
      targetPort: 8080
