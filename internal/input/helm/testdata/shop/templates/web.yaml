apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-web
  labels: {{- include "kit.labels" . | nindent 4 }}
    app.kubernetes.io/version: {{ default .Chart.AppVersion .Values.web.image.tag | quote }}
  {{- with .Values.commonAnnotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  replicas: {{ .Values.web.replicas }}
  revisionHistoryLimit: 3
  selector:
    matchLabels: {{- include "kit.labels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "kit.labels" . | nindent 8 }}
      annotations:
        checksum/secret: {{ include (print .Template.BasePath "/secret.yaml") . | sha256sum }}
        {{- with include "kit.merge" (dict "all" (list .Values.web.podAnnotations .Values.commonAnnotations) "root" .) | fromYaml }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      hostNetwork: false
      nodeSelector: {{- .Values.web.nodeSelector | default .Values.global.nodeSelector | toYaml | nindent 8 }}
      containers:
        - name: web
          image: {{ include "kit.image" (dict "image" .Values.web.image "root" .) }}
          env:
            {{- include "kit.render" (dict "value" .Values.web.extraEnvVars "root" .) | nindent 12 }}
            - name: GREETING
              value: {{ tpl .Values.web.greeting . | quote }}
          {{- if .Values.web.resources }}
          resources: {{- toYaml .Values.web.resources | nindent 12 }}
          {{- else if ne .Values.web.preset "none" }}
          resources: {{- include "kit.preset" .Values.web.preset | nindent 12 }}
          {{- end }}
