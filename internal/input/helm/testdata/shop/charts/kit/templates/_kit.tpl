{{- define "kit.labels" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "kit.render" -}}
{{- $text := ternary .value (toYaml .value) (kindIs "string" .value) }}
{{- tpl $text .root }}
{{- end }}

{{- define "kit.merge" -}}
{{- $merged := dict }}
{{- range .all }}
{{- $merged = merge $merged (include "kit.render" (dict "value" . "root" $.root) | fromYaml) }}
{{- end }}
{{- toYaml $merged }}
{{- end }}

{{- define "kit.image" -}}
{{- $end := printf ":%s" (default .root.Chart.AppVersion .image.tag | toString) }}
{{- if .image.digest }}{{ $end = printf "@%s" .image.digest }}{{ end }}
{{- printf "%s/%s%s" (default .image.registry .root.Values.global.registry) .image.repository $end }}
{{- end }}

{{- define "kit.preset" -}}
{{- $small := dict "requests" (dict "cpu" "250m" "memory" "128Mi") "limits" (dict "cpu" "1.0" "memory" "256Mi") }}
{{- $large := dict "requests" (dict "cpu" "1" "memory" "1024Mi") "limits" (dict "cpu" "2" "memory" "2048Mi") }}
{{- index (dict "small" $small "large" $large) . | toYaml }}
{{- end }}
