apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}-auth
{{- $kept := lookup "v1" "Secret" .Release.Namespace "nothing" }}
data:
  password: {{ $kept.password | default .Values.auth.password | default (randAlphaNum 16) | b64enc }}
stringData:
  dsn: {{ .Values.auth.dsn | default "none" | quote }}
