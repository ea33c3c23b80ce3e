apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-{{ .Chart.Name }}
spec:
  selector:
    matchLabels: {app: {{ .Chart.Name }}}
  template:
    metadata:
      labels: {app: {{ .Chart.Name }}}
    spec:
      containers:
        - name: worker
          image: "{{ .Values.global.registry | default "registry.example.com" }}/{{ .Values.image }}:{{ .Values.tag }}"
          env:
            {{- range $name, $value := .Values.variables }}
            - name: {{ $name }}
              value: {{ $value | quote }}
            {{- end }}
