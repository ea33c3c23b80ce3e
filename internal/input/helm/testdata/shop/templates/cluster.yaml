apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-cluster
  namespace: {{ .Release.Namespace }}
data:
  minor: {{ .Capabilities.KubeVersion.Minor | quote }}
  servesKinds: {{ .Capabilities.APIVersions.Has "apps/v1/Deployment" | quote }}
  revision: {{ .Release.Revision | quote }}
  motd: {{ .Files.Get "motd.txt" | quote }}
{{- if .Values.ingress.enabled }}
  host: {{ .Values.ingress.host }}
{{- end }}
