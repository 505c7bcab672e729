{{/* Names and labels, and which workloads a release has. */}}

{{- define "longthread.name" -}}
{{- $name := ternary .Release.Name (printf "%s-longthread" .Release.Name) (contains "longthread" .Release.Name) -}}
{{- $name | trunc 53 | trimSuffix "-" -}}
{{- end -}}

{{- define "longthread.selector" -}}
app.kubernetes.io/name: longthread
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "longthread.labels" -}}
{{ include "longthread.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version }}
{{- end -}}

{{/* Each becomes a Deployment and a Service. `volume` marks the one that keeps data_dir. */}}
{{- define "longthread.workloads" -}}
{{- $name := include "longthread.name" . -}}
{{- if eq .Values.mode "small" }}
- {name: {{ $name }}, component: bot, replicas: 1, volume: true}
{{- else }}
{{- if .Values.config.slack }}
- {name: {{ $name }}-slack, component: slack, replicas: {{ .Values.replicas }}, volume: false}
{{- end }}
{{- if .Values.config.matrix }}
- {name: {{ $name }}-matrix, component: matrix, replicas: {{ ternary 2 1 .Values.matrixStandby }}, volume: true}
{{- end }}
{{- end }}
{{- end -}}
