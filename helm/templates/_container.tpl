{{/* What a container needs to run any `longthread` command. */}}

{{- define "longthread.container" -}}
{{- $image := .Values.image }}
{{- if $image.digest }}
image: "{{ $image.repository }}@{{ $image.digest }}"
{{- else }}
image: "{{ $image.repository }}:{{ $image.tag | default $.Chart.AppVersion }}"
{{- end }}
imagePullPolicy: {{ $image.pullPolicy }}
workingDir: /etc/longthread # where every command looks for longthread.toml
{{- with $.Values.existingSecret }}
envFrom:
  - secretRef: {name: {{ quote . }}}
{{- end }}
{{- with $.Values.env }}
env: {{- toYaml . | nindent 2 }}
{{- end }}
resources: {{- toYaml $.Values.resources | nindent 2 }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
volumeMounts:
  - {name: config, mountPath: /etc/longthread, readOnly: true}
  - {name: data, mountPath: /data}
  - {name: tmp, mountPath: /tmp}
  {{- range $folder, $given := pick $.Values "workspace" "skills" }}
  {{- if or $given.files $given.volume }}
  - {name: {{ $folder }}, mountPath: /{{ $folder }}, readOnly: true}
  {{- end }}
  {{- end }}
  {{- with $.Values.extraVolumeMounts }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end -}}
