apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "longthread.name" . }}
  labels: {{- include "longthread.labels" . | nindent 4 }}
data:
  longthread.toml: | {{- include "longthread.config" . | trim | nindent 4 }}
{{- range $folder := list "workspace" "skills" }}
{{- with (get $.Values $folder).files }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "longthread.name" $ }}-{{ $folder }}
  labels: {{- include "longthread.labels" $ | nindent 4 }}
data:
  {{- range $path, $text := . }}
  {{ include "longthread.fileKey" $path | quote }}: {{ toJson $text }}
  {{- end }}
{{- end }}
{{- end }}
