{{/* longthread.toml, from the `config` value. */}}

{{- define "longthread.config" -}}
{{- $config := deepCopy .Values.config -}}
{{- $_ := set $config "data_dir" "/data" -}}
{{- $_ = set $config "server" (merge (dict "host" "0.0.0.0" "port" 8080) ($config.server | default dict)) -}}
{{- range $folder := list "workspace" "skills" -}}
  {{- $given := get $.Values $folder -}}
  {{- if or $given.files $given.volume -}}
    {{- $_ = set $config (printf "%s_dir" $folder) (printf "/%s" $folder) -}}
  {{- end -}}
{{- end -}}
{{- /* YAML reads a bare `off` as false. */ -}}
{{- range $model := $config.models -}}
  {{- if eq (toString $model.effort) "false" -}}
    {{- $_ = set $model "effort" "off" -}}
  {{- end -}}
  {{- if hasKey ($model.efforts | default dict) "false" -}}
    {{- $_ = set $model.efforts "off" (get $model.efforts "false") -}}
    {{- $_ = unset $model.efforts "false" -}}
  {{- end -}}
{{- end -}}
{{- range $key, $value := $config }}
{{- if not (kindIs "invalid" $value) }}
{{ toJson $key }} = {{ include "longthread.toml" $value }}
{{- end }}
{{- end }}
{{- end -}}

{{/* One TOML value. Helm's toToml would send `top_k: 40` on to the endpoint as 40.0. */}}
{{- define "longthread.toml" -}}
{{- $parts := list -}}
{{- if kindIs "map" . -}}
  {{- range $key, $value := . -}}
    {{- if not (kindIs "invalid" $value) -}}
      {{- $parts = append $parts (printf "%s = %s" (toJson $key) (include "longthread.toml" $value)) -}}
    {{- end -}}
  {{- end -}}
  {{- printf "{%s}" (join ", " $parts) -}}
{{- else if kindIs "slice" . -}}
  {{- range . -}}
    {{- $parts = append $parts (include "longthread.toml" .) -}}
  {{- end -}}
  {{- printf "[%s]" (join ", " $parts) -}}
{{- else -}}
  {{- toRawJson . -}}
{{- end -}}
{{- end -}}

{{/* A ConfigMap key for a file's path, which may hold characters that a key may not. */}}
{{- define "longthread.fileKey" -}}
{{ regexReplaceAll "[^A-Za-z0-9.]+" (base .) "-" }}-{{ sha256sum . | trunc 8 }}
{{- end -}}
