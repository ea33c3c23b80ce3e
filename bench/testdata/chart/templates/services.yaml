{{- range $name := list "api" "web" "worker" "search" }}
{{- $own := index $.Values $name }}
{{- $scope := dict "root" $ "name" $name }}
---
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "store.metadata" $scope | nindent 2 }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "store.metadata" $scope | nindent 2 }}
data:
  config.yaml: | {{- toYaml $own.config | nindent 4 }}
---
apiVersion: v1
kind: Service
metadata: {{- include "store.metadata" $scope | nindent 2 }}
spec:
  selector: {{- include "store.selectorLabels" $scope | nindent 4 }}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "store.metadata" $scope | nindent 2 }}
spec:
  replicas: {{ $own.replicaCount }}
  selector:
    matchLabels: {{- include "store.selectorLabels" $scope | nindent 6 }}
  template:
    metadata:
      labels: {{- include "store.selectorLabels" $scope | nindent 8 }}
      annotations:
        checksum/config: {{ toYaml $own.config | sha256sum }}
        {{- with $own.podAnnotations }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      serviceAccountName: {{ include "store.fullname" $scope }}
      {{- with $own.nodeSelector }}
      nodeSelector: {{- toYaml . | nindent 8 }}
      {{- end }}
      containers:
        - name: main
          image: "{{ $own.image.repository }}:{{ $own.image.tag | default $.Chart.AppVersion }}"
          ports:
            - {name: http, containerPort: 8080}
          env:
            - {name: COMPONENT, value: {{ $name | quote }}}
            {{- with $own.extraEnv }}{{ toYaml . | nindent 12 }}{{ end }}
          resources: {{- toYaml $own.resources | nindent 12 }}
          readinessProbe:
            httpGet: {path: /ready, port: http}
          volumeMounts:
            - {name: config, mountPath: /etc/store}
      volumes:
        - name: config
          configMap:
            name: {{ include "store.fullname" $scope }}
{{- end }}
