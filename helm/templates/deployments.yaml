{{- $name := include "longthread.name" . }}
{{- range include "longthread.workloads" . | fromYamlArray }}
{{- $selector := printf "%s\napp.kubernetes.io/component: %s" (include "longthread.selector" $) .component }}
{{- $standby := and .volume (gt (int .replicas) 1) }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .name }}
  labels: {{- include "longthread.labels" $ | nindent 4 }}
    app.kubernetes.io/component: {{ .component }}
spec:
  replicas: {{ .replicas }}
  strategy:
    {{- if not .volume }}
    type: RollingUpdate
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
    {{- else if $standby }}
    type: RollingUpdate
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
    {{- else }}
    type: Recreate # the old pod must let go of the volume first
    {{- end }}
  selector:
    matchLabels: {{- $selector | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (fromYaml $selector) $.Values.podLabels | toYaml | nindent 8 }}
      annotations:
        checksum/config: {{ list $.Values.config $.Values.workspace $.Values.skills | toJson | sha256sum | quote }}
        {{- with $.Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 40 # the bot finishes or hands over its work within 25
      securityContext: {{- toYaml $.Values.podSecurityContext | nindent 8 }}
      {{- range $key, $value := pick $.Values "serviceAccountName" "nodeSelector" "tolerations" }}
      {{- if $value }}
      {{ $key }}: {{ toJson $value }}
      {{- end }}
      {{- end }}
      {{- with $.Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      {{- if and $standby (eq $.Values.persistence.accessMode "ReadWriteOnce") }}
      affinity:
        podAffinity: # such a volume attaches to one node
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {{- $selector | nindent 18 }}
      {{- else if gt (int .replicas) 1 }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- $selector | nindent 14 }}
      {{- end }}
      {{- if $.Values.copyDatabase }}
      initContainers:
        - name: copy-database
          {{- include "longthread.container" $ | trim | nindent 10 }}
          args: [copy-database]
      {{- end }}
      containers:
        - name: longthread
          {{- include "longthread.container" $ | trim | nindent 10 }}
          args:
            - run
            {{- if ne .component "bot" }}
            - --only={{ .component }}
            {{- end }}
          ports:
            - {name: http, containerPort: 8080}
          # /healthz answers while the bot waits for its database or migrates it, so neither gets it killed.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          {{- if and (eq .component "slack") $.Values.config.slack.signing_secret }}
          lifecycle:
            preStop: # events keep arriving until the ingress learns that this pod is leaving
              exec: {command: [sleep, "5"]}
          {{- end }}
      volumes:
        - name: config
          configMap: {name: {{ $name }}}
        - name: data
          {{- if .volume }}
          persistentVolumeClaim: {claimName: {{ $.Values.persistence.existingClaim | default $name | quote }}}
          {{- else }}
          emptyDir: {}
          {{- end }}
        - name: tmp
          emptyDir: {}
        {{- range $folder, $given := pick $.Values "workspace" "skills" }}
        {{- if $given.files }}
        - name: {{ $folder }}
          configMap:
            name: {{ $name }}-{{ $folder }}
            items:
              {{- range $path, $_ := $given.files }}
              - {key: {{ include "longthread.fileKey" $path | quote }}, path: {{ toJson $path }}}
              {{- end }}
        {{- else if $given.volume }}
        - name: {{ $folder }}
          {{- toYaml $given.volume | nindent 10 }}
        {{- end }}
        {{- end }}
        {{- with $.Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
{{- end }}
